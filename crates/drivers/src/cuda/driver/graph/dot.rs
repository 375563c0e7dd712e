//! A graph as text for Graphviz.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{Graph, Operation};
use crate::cuda::driver::prelude::*;

fn label(operation: &Operation) -> String {
    match operation {
        Operation::Kernel(kernel) => {
            let (name, shape) = (kernel.launch.kernel().name(), kernel.launch.shape());
            format!("KERNEL\n{name}\ngrid {:?}, block {:?}", shape.grid, shape.block)
        }
        Operation::Copy(_, transfer) => format!("MEMCPY\n{} bytes", transfer.bytes()),
        Operation::Fill(fill, _) => format!("MEMSET\n{} x {} of {:#x}", fill.width, fill.height, fill.value),
        Operation::Host(_) => "HOST".into(),
        Operation::Child(child) => format!("GRAPH\n{:?}", child.handle),
        Operation::Empty => "EMPTY".into(),
        Operation::Wait(event) => format!("EVENT_WAIT\n{:?}", event.handle),
        Operation::Record(event) => format!("EVENT_RECORD\n{:?}", event.handle),
        Operation::Allocate(memory) => {
            format!("MEM_ALLOC\n{} bytes at {:#x}", memory.buffer.size(), memory.buffer.address())
        }
        Operation::Free(address) => format!("MEM_FREE\n{address:#x}"),
        Operation::Words(list, _) => format!("BATCH_MEM_OP\n{} operations", list.len()),
    }
}

fn cluster(graph: &Graph) -> String {
    let nodes = &graph.content().nodes;
    let mut text = format!("subgraph \"cluster_{0:?}\" {{\nlabel=\"graph {0:?}\";\n", graph.handle);
    for (node, operation) in nodes.nodes() {
        // Rust escapes quotes, backslashes and line breaks as Graphviz does.
        text += &format!("\"{node:?}\" [label={:?}];\n", label(operation));
        if let Operation::Child(child) = operation {
            text += &cluster(child);
        }
    }
    text.extend(nodes.edges().map(|(from, to, _)| format!("\"{from:?}\" -> \"{to:?}\";\n")));
    text + "}\n"
}

entry_points!(
    /// The flags choose how much to say of each node, and all get the same summary.
    fn cuGraphDebugDotPrint(graph: CUgraph, path: &CStr, _flags: u32) {
        let path = Path::new(OsStr::from_bytes(path.to_bytes()));
        let text = format!("digraph dot {{\n{}}}\n", cluster(&*Graph::get(graph)?));
        std::fs::write(path, text)
            .map_err(|error| CUresult::OPERATING_SYSTEM.because(format!("cannot write {}: {error}", path.display())))
    }
);
