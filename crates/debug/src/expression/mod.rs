//! C's expressions, without effects: what `print`, `watch` and a breakpoint's condition take.

mod evaluate;
mod parse;
mod show;
mod value;

use warploom_ir::Space;

pub(crate) use parse::Expression;
pub(crate) use value::{Value, pointer_to};

/// An error is a sentence for the user.
pub(crate) type Result<T> = std::result::Result<T, String>;

pub(crate) trait Memory {
    /// The generic address of a space's address 0.
    fn base_of(&self, space: Space) -> u64;

    /// From a generic address. Says whether all could be read.
    fn read(&self, address: u64, into: &mut [u8]) -> bool;

    /// Whether nothing has given the byte there a value.
    fn is_undefined(&self, _address: u64) -> bool {
        false
    }
}

pub(crate) trait Scope: Memory {
    fn find(&self, name: &str) -> Result<Value>;
}

pub fn check_syntax(text: &str) -> Result<()> {
    Expression::parse(text).map(drop)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::Format;

    /// Each of the first 256 bytes holds its own address.
    struct Counting;

    impl Memory for Counting {
        fn base_of(&self, _: Space) -> u64 {
            0
        }

        fn read(&self, address: u64, into: &mut [u8]) -> bool {
            (0..)
                .zip(into)
                .all(|(offset, byte)| u8::try_from(address.saturating_add(offset)).map(|own| *byte = own).is_ok())
        }

        fn is_undefined(&self, address: u64) -> bool {
            address == 200
        }
    }

    impl Scope for Counting {
        fn find(&self, name: &str) -> Result<Value> {
            (name == "at").then(|| Value::point([1, 2, 3])).ok_or_else(|| format!("no {name}"))
        }
    }

    fn shown(text: &str, format: Option<Format>) -> Result<String> {
        Expression::parse(text)?.evaluate(&Counting)?.show(&Counting, format)
    }

    #[test]
    fn expressions_mean_what_they_do_in_c() {
        for (text, expected) in [
            ("1 + 2 * 3 - 8 / 4 % 3", "5"),
            ("1 << 2 + 1 | 1", "9"),
            ("-7 / 2", "-3"),
            ("7 %3", "1"),
            ("010 + 0x10 + 0b10", "26"),
            ("1 / 2.0f + 1e-1", "0.6"),
            ("at.x - 2", "4294967295"),
            ("-1 < at.x", "false"),
            ("2147483647 + 1L", "2147483648"),
            ("at", "{x = 1, y = 2, z = 3}"),
            ("at.y == 2 && !(at.z < 3) ? 10 : missing", "10"),
            ("0 && missing || 'a' == 97", "true"),
            ("(unsigned char)300", "44 ','"),
            ("sizeof(at) + sizeof at.x + sizeof(short)", "18"),
            ("(long)*(unsigned char *)200 + 1", "201?"),
            ("(int)-2.9", "-2"),
            ("((short *)4)[1]", "1798"),
            ("*(unsigned char *)1@3", "{1, 2, 3}"),
            ("&((int *)8)[2]", "0x10"),
            ("(double *)24 - (double *)8", "2"),
        ] {
            assert_eq!(shown(text, None).as_deref(), Ok(expected), "{text}");
        }
        assert_eq!(shown("-1", Some(Format::Hexadecimal)).as_deref(), Ok("0xffffffff"));
        assert_eq!(shown("0x3f800000", Some(Format::Float)).as_deref(), Ok("1.0"));
    }

    #[test]
    fn mistakes_are_named() {
        let deep = "(".repeat(900) + "1";
        for (text, expected) in [
            ("1 / 0", "division by zero"),
            ("*(int *)254", "cannot read the memory at 0xfe"),
            ("at.w", "no member `w`"),
            ("1 +", "ends too soon"),
            ("at.x = 1", "cannot be changed"),
            (&deep, "nested"),
        ] {
            assert!(
                shown(text, None).is_err_and(|problem| problem.contains(expected)),
                "{text}: {:?}",
                shown(text, None)
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_gives_a_value_or_a_message(
            text in r"(at|\.x|0|1|64|0xffffffffffffffff|1e99|\(int\)|\(long\*\)|\(void\*\)|<<|>>|é|[-+*/%&@~!()\[\]?:'$ ]){1,9}",
        ) {
            prop_assert!(!shown(&text, None).unwrap_or_else(|problem| problem).is_empty());
        }
    }
}
