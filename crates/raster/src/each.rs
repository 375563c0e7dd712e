//! `array::map` for the innermost loops, where the library's own stays a call or a loop.

pub trait Each<T, const N: usize> {
    fn each<U>(self, change: impl FnMut(T) -> U) -> [U; N];
}

macro_rules! each_of {
    ($count:literal: $($item:ident)*) => {
        impl<T> Each<T, $count> for [T; $count] {
            #[inline(always)]
            fn each<U>(self, mut change: impl FnMut(T) -> U) -> [U; $count] {
                let [$($item),*] = self;
                [$(change($item)),*]
            }
        }
    };
}

each_of!(2: a b);
each_of!(3: a b c);
each_of!(4: a b c d);
each_of!(6: a b c d e f);
