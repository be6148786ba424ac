use crate::support::*;
use redden_sass::op::{Callee, ControlOp};
use redden_sass::*;

#[test]
fn a_cubin_gives_what_the_source_declares() {
    let module = module(&*CUBIN);
    let busy = module.function(module.find_function(BUSY).unwrap());
    assert_eq!(busy.demangled_name(), "busy(int*, char, double)");
    let layout: Vec<_> = busy.parameters.iter().map(|parameter| (parameter.offset, parameter.size)).collect();
    assert_eq!(layout, [(0, 8), (8, 1), (16, 8)]);
    assert_eq!((busy.shared_bytes, busy.max_threads, busy.barriers), (20, Some(128), 1));
    assert_eq!(busy.stack_bytes, None, "weigh is recursive");
    let sorted = module.function(module.find_function("sorted").unwrap());
    assert_eq!((sorted.frame_bytes, sorted.stack_bytes), (64, Some(64)));
    assert_eq!(module.kernels().count(), 3);

    let symbol = |name| module.find_symbol(name).unwrap();
    let bytes = |symbol: &Symbol| &module.segment(symbol.segment).bytes[symbol.offset as usize..][..4];
    assert_eq!((bytes(symbol("counter")), symbol("counter").managed), (&[5, 0, 0, 0][..], true));
    assert_eq!((symbol("zeros").size, symbol("zeros").managed), (400, false));
    assert_eq!(Some(symbol("weights").segment), module.constant_bank(3));
    let (table, inside) = (symbol("table"), symbol("inside"));
    let target = RelocationTarget::Data { segment: table.segment, offset: table.offset as i64 + 8 };
    assert!(
        module.segment(inside.segment).relocations.contains(&Relocation { offset: inside.offset, target })
    );
    let bank4 = &module.segment(module.constant_bank(4).unwrap()).relocations;
    assert!(bank4.iter().any(|slot| slot.target == RelocationTarget::External(External::Vprintf)));
}

#[test]
fn other_architectures_bind_and_state_shared_memory_without_the_systems_part() {
    for arch in ["sm_87", "sm_90", "sm_100", "sm_120"] {
        let module = module(nvcc(&format!("-cubin -arch={arch}")));
        assert_eq!(failure(module.image()), None);
        assert_eq!(module.arch.to_string(), arch);
        assert_eq!(module.function(module.find_function(BUSY).unwrap()).shared_bytes, 20);
    }
}

#[test]
fn unlinked_code_has_its_shared_variables_laid_out() {
    let source = "extern __shared__ int dynamic[];
    __device__ __noinline__ void set(int i) { __shared__ volatile int common[3]; common[0] = i; }
    __global__ void k(int i) { __shared__ volatile int own[5]; set(i); own[1] = i; dynamic[2] = i; }";
    let cubin = compile(source, "-cubin -rdc=true -arch=sm_89");
    let unlinked = module(&cubin);
    let stores = |name| {
        let offset = |(_, op)| {
            if let Op::Memory(op::MemoryOp::Store { address, .. }) = op { Some(address.offset) } else { None }
        };
        operations(&unlinked, name).into_iter().filter_map(offset).collect::<std::collections::BTreeSet<_>>()
    };
    assert_eq!((stores("_Z3seti"), stores("_Z1ki")), ([0].into(), [12 + 4, 32 + 8].into()));
    assert_eq!(unlinked.function(unlinked.find_function("_Z1ki").unwrap()).shared_bytes, 32);
    assert_same(&module(listed("nvdisasm", &cubin)), &unlinked);
}

#[test]
fn debug_code_calls_functions_and_externals_by_relocation() {
    let module = module(nvcc("-cubin -G -arch=sm_89"));
    let weigh = module.find_function("_Z5weighi").unwrap();
    let calls = |name, wanted| {
        let mut operations = operations(&module, name).into_iter();
        operations
            .any(|(_, op)| matches!(op, Op::Control(ControlOp::Call { callee, .. }) if callee == wanted))
    };
    assert!(calls("_Z5weighi", Callee::Function(weigh)) && calls(BUSY, Callee::External(External::Vprintf)));
    let chosen = module.find_symbol("chosen").unwrap();
    let slot = module.segment(chosen.segment).relocations.iter().find(|slot| slot.offset == chosen.offset);
    assert_eq!(module.code_at(module.resolve(slot.unwrap().target, |_| 0)), Some((weigh, Label(0))));
}

#[test]
fn every_container_gives_the_cubins_module() {
    let expected = module(&*CUBIN);
    let code = "-gencode arch=compute_89,code=sm_89";
    for options in
        ["none", "speed", "size"].map(|mode| format!("-fatbin -Xfatbin -compress-all -compress-mode={mode}"))
    {
        let fatbin = nvcc(&format!("{code} {options}"));
        assert_eq!(image_size(|length| &fatbin[..length]), Some(fatbin.len()));
        assert_same(&module(fatbin), &expected);
    }
    assert_eq!(image_size(|length| &CUBIN[..length]), Some(CUBIN.len()));
    assert_same(&module(nvcc(code)), &expected);
    assert_same(&module(nvcc(&format!("{code} -lib"))), &expected);
}

#[test]
fn one_of_several_architectures_is_chosen() {
    let fatbin =
        nvcc("-fatbin -gencode arch=compute_75,code=sm_86 -gencode arch=compute_90,code=[sm_90,compute_90]");
    let input = read("in", &fatbin, &ReadOptions::default()).unwrap();
    assert_eq!((input.modules[0].arch, input.modules[0].virtual_arch), (Arch::Sm86, 75));
    assert_eq!(input.architectures, ["sm_86", "sm_90", "compute_90"]);
    assert_eq!(best_arch(&fatbin), Some(Arch::Sm86));
    assert!(String::from_utf8_lossy(&ptx(&fatbin).unwrap()[0].1).contains(".entry sorted"));
    let with = |arch| read("in", &fatbin, &ReadOptions { arch: Some(arch), module: None });
    assert_eq!(with(Arch::Sm90).unwrap().modules[0].arch, Arch::Sm90);
    assert_eq!(
        with(Arch::Sm75).unwrap_err().to_string(),
        "in: has no machine code for sm_75, only for sm_86, sm_90"
    );
}

#[test]
fn unusable_inputs_say_why() {
    let says = |bytes: &[u8], cause: &str| {
        let message = failure(bytes).unwrap();
        assert!(message.starts_with("in:") && message.contains(cause), "{message}");
    };
    says(b"", "is empty");
    says(b"\xff\xfeM\0O\0V\0", "UTF-8");
    says(b"Dear reader, hello.", "no SASS instructions");
    says(&CUBIN[..CUBIN.len() / 2], "cut or corrupt cubin");
    says(&std::fs::read("/bin/sh").unwrap(), "no CUDA device code");
    says(&nvcc("-ptx"), "is PTX");
    let fatbin = nvcc("-fatbin -gencode arch=compute_89,code=compute_89");
    says(&fatbin, "only PTX (compute_89)");
    says(&fatbin[..fatbin.len() - 8], "is cut");
}
