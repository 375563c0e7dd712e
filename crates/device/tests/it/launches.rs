use std::sync::Arc;

use warploom_device::{Error, Kernel, Launch, Limit, Shape};

use crate::Bench;

fn refusal(bench: &Bench, kernel: &Arc<Kernel>, shape: Shape) -> Option<(Limit, String)> {
    match Launch::new(&bench.context, Arc::clone(kernel), shape, Vec::new()) {
        Ok(_) => None,
        Err(Error::Launch { limit, message }) => Some((limit, message)),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn a_refusal_names_the_limit() {
    let bench = Bench::new(1);
    let (plain, hungry) = (bench.kernel("nothing", None), bench.kernel("nothing", Some(128)));
    let (bounded, paired) = (bench.kernel("bounded", None), bench.kernel("paired", None));
    let blocks = |grid, threads| Shape::new([grid, 1, 1], [threads, 1, 1]);
    let cases = [
        (&plain, blocks(1, 2048), Limit::Shape, "2048 threads in a block; the limit is 1024"),
        (&plain, Shape::new([1; 3], [u32::MAX; 3]), Limit::Shape, "threads in a block"),
        (&plain, Shape::new([1; 3], [1, 1, 65]), Limit::Shape, "z axis; the limit is 64"),
        (&plain, Shape::new([1, 65536, 1], [1; 3]), Limit::Shape, "y axis; the limit is 65535"),
        (&plain, blocks(0, 1), Limit::Shape, "is empty"),
        (&bounded, blocks(1, 129), Limit::Shape, "launch bounds; the limit is 128"),
        (&plain, Shape { dynamic_shared_bytes: 49153, ..blocks(1, 1) }, Limit::SharedMemory, "the limit is 49152"),
        (&hungry, blocks(1, 513), Limit::Resources, "128 registers each; the limit is 512"),
        (&plain, Shape { cluster: Some([16, 1, 1]), ..blocks(16, 1) }, Limit::Cluster, "the limit is 8"),
        (&paired, blocks(3, 1), Limit::Cluster, "whole clusters"),
        (&paired, Shape { cluster: Some([4, 1, 1]), ..blocks(4, 1) }, Limit::Cluster, "requires [2, 1, 1]"),
        (&plain, Shape { cooperative: true, ..blocks(265, 1024) }, Limit::Residency, "the limit is 264"),
    ];
    for (kernel, shape, limit, words) in cases {
        let (found, message) = refusal(&bench, kernel, shape).unwrap_or_else(|| panic!("{shape:?} was accepted"));
        assert!(found == limit && message.contains(words), "{found:?}: {message}");
    }
    assert_eq!(refusal(&bench, &plain, Shape { cooperative: true, ..blocks(264, 1024) }), None);
    assert_eq!(refusal(&bench, &hungry, blocks(1, 512)), None);
}

#[test]
fn shared_memory_can_be_raised_to_the_chips_maximum() {
    let bench = Bench::new(1);
    let (kernel, most) = (bench.kernel("nothing", None), 227 << 10);
    assert!(kernel.configure(|settings| settings.max_dynamic_shared_bytes = most + 1).is_err());
    assert_eq!(kernel.blocks_per_sm(32, most.into()), 0);
    kernel.configure(|settings| settings.max_dynamic_shared_bytes = most).unwrap();
    assert_eq!(kernel.blocks_per_sm(32, most.into()), 1);
    assert_eq!(refusal(&bench, &kernel, Shape { dynamic_shared_bytes: most, ..Shape::new([1; 3], [1; 3]) }), None);
}

#[test]
fn an_estimate_of_registers_refuses_nothing() {
    let loads: String = (0..200).map(|n| format!("ld.volatile.u32 %r{n}, [%a+{}];", n * 4)).collect();
    let stores: String = (0..200).map(|n| format!("st.volatile.u32 [%a], %r{n};")).collect();
    let body = format!("{{ .reg .u32 %r<200>; .reg .u64 %a; mov.u64 %a, %clock64; {loads} {stores} }}");
    let text = format!(
        ".version 8.0\n.target sm_90\n.address_size 64\n.entry free() {body}\n.entry held() .maxntid 512 {body}"
    );
    let bench = Bench::with_kernels(1, &text);
    let (free, held) = (bench.kernel("free", None), bench.kernel("held", None));
    assert!(free.registers() > 200);
    assert_eq!(held.registers(), 128);
    assert_eq!((free.blocks_per_sm(128, 0), free.blocks_per_sm(1024, 0), free.max_threads()), (2, 1, 1024));
    assert_eq!(refusal(&bench, &free, Shape { cooperative: true, ..Shape::new([264, 1, 1], [1024, 1, 1]) }), None);
}
