//! Reads what LLVM's text says of each kernel.

use rustc_hash::FxHashMap;

use crate::opencl::prelude::*;
use crate::opencl::program::{ArgumentDescription, ArgumentKind, KernelDescription};

pub const KERNEL_MARK: &str = " spir_kernel void @";

const IMAGES: [(&str, cl_mem_object_type); 6] = [
    ("image1d_t", CL_MEM_OBJECT_IMAGE1D),
    ("image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER),
    ("image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY),
    ("image2d_t", CL_MEM_OBJECT_IMAGE2D),
    ("image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY),
    ("image3d_t", CL_MEM_OBJECT_IMAGE3D),
];
const QUALIFIERS: [(&str, cl_kernel_arg_type_qualifier); 3] = [
    ("const", CL_KERNEL_ARG_TYPE_CONST),
    ("restrict", CL_KERNEL_ARG_TYPE_RESTRICT),
    ("volatile", CL_KERNEL_ARG_TYPE_VOLATILE),
];

pub fn describe(object: &str) -> Option<Vec<KernelDescription>> {
    let nodes: FxHashMap<_, _> =
        object.lines().filter_map(|line| line.strip_suffix('}')?.split_once(" = !{")).collect();
    let heads =
        object.lines().filter(|line| line.starts_with("define ")).filter_map(|line| line.split_once(KERNEL_MARK));
    heads.map(|(_, head)| Head { text: head, nodes: &nodes }.kernel()).collect()
}

/// The line that begins a kernel's definition, from its name on.
struct Head<'a> {
    text: &'a str,
    /// The lists of metadata, by their numbers.
    nodes: &'a FxHashMap<&'a str, &'a str>,
}

impl Head<'_> {
    fn node(&self, name: &str) -> Option<&str> {
        let number = self.text.split_once(&format!(" !{name} "))?.1.split(' ').next()?;
        self.nodes.get(number).copied()
    }

    fn texts(&self, name: &str) -> Option<Vec<&str>> {
        Some(self.node(name)?.split('"').skip(1).step_by(2).collect())
    }

    fn numbers(&self, name: &str) -> Option<Vec<u32>> {
        Some(self.node(name)?.split(", ").filter_map(|item| item.strip_prefix("i32 ")?.parse().ok()).collect())
    }

    fn kernel(&self) -> Option<KernelDescription> {
        let [names, types, base_types, accesses, qualifiers] =
            ["name", "type", "base_type", "access_qual", "type_qual"]
                .map(|list| self.texts(&format!("kernel_arg_{list}")));
        let argument = |(index, space): (usize, u32)| {
            let [name, type_name, base_type, access, qualifiers] =
                [&names, &types, &base_types, &accesses, &qualifiers].map(|list| list.as_ref()?.get(index).copied());
            let qualifiers = QUALIFIERS.iter().filter(|known| qualifiers.is_some_and(|all| all.contains(known.0)));
            Some(ArgumentDescription {
                kind: kind(space, base_type?, access?),
                name: name?.into(),
                type_name: type_name?.into(),
                qualifiers: qualifiers.map(|known| known.1).sum(),
            })
        };
        let arguments = self.numbers("kernel_arg_addr_space")?.into_iter().enumerate().map(argument);
        let sizes = ["reqd_work_group_size", "work_group_size_hint"]
            .map(|name| (name, self.numbers(name).and_then(|size| <[u32; 3]>::try_from(size).ok())));
        let attributes = sizes.iter().filter_map(|(name, size)| size.map(|[x, y, z]| format!("{name}({x},{y},{z})")));
        let hint = self.node("vec_type_hint").and_then(hinted_type).map(|hint| format!("vec_type_hint({hint})"));
        Some(KernelDescription {
            name: self.text.split('(').next()?.trim_matches('"').into(),
            arguments: arguments.collect::<Option<_>>()?,
            required_size: sizes[0].1,
            attributes: attributes.chain(hint).collect::<Vec<_>>().join(" "),
        })
    }
}

/// Address spaces have SPIR's numbers here, whatever the target.
fn kind(space: u32, base_type: &str, access: &str) -> ArgumentKind {
    match (IMAGES.iter().find(|image| image.0 == base_type), space) {
        (Some(&(_, kind)), _) => {
            ArgumentKind::Image { kind, reads: access != "write_only", writes: access != "read_only" }
        }
        _ if base_type == "sampler_t" => ArgumentKind::Sampler,
        (_, 1) => ArgumentKind::Global,
        (_, 2) => ArgumentKind::Constant,
        (_, 3) => ArgumentKind::Local,
        _ => ArgumentKind::Value,
    }
}

/// From a list like `<4 x i32> undef, i32 1`, whose number says whether the type is signed.
fn hinted_type(node: &str) -> Option<String> {
    let (length, rest) = node.strip_prefix('<').and_then(|vector| vector.split_once(" x ")).unwrap_or(("", node));
    let element = rest.split([' ', '>']).next()?;
    let integer =
        [("i8", "char"), ("i16", "short"), ("i32", "int"), ("i64", "long")].into_iter().find(|it| it.0 == element);
    let sign = if integer.is_some() && node.ends_with('0') { "u" } else { "" };
    Some(format!("{sign}{}{length}", integer.map_or(element, |integer| integer.1)))
}
