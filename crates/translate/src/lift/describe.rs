//! A module and its kernels, in terms that owe nothing to SASS.

use crate::description::{Address, Function, Kernel, Parameter, Segment, Unit, Variable};
use redden_sass::{self as sass, FunctionId, Module, RelocationTarget};

pub(crate) fn describe_kernel(module: &Module, id: FunctionId) -> Kernel<'_> {
    let function = module.function(id);
    Kernel {
        number: id.0,
        name: &function.name,
        parameters: function
            .parameters
            .iter()
            .map(|it| Parameter { offset: it.offset, size: it.size })
            .collect(),
        shared_bytes: function.shared_bytes,
        shared_base: module.arch.shared_base(),
        registers: function.registers,
        max_threads: function.max_threads,
    }
}

pub(crate) fn describe_unit(module: &Module, number: usize) -> Unit<'_> {
    let functions = module.functions.iter().map(|it| Function { name: &it.name, literals: &it.constants });
    let variables = module.symbols.iter().filter(|symbol| !symbol.is_literal()).map(|symbol| Variable {
        name: &symbol.name,
        segment: symbol.segment.0,
        offset: symbol.offset,
        size: symbol.size,
    });
    let segments = module.segments.iter().map(|it| segment(module, it)).collect();
    Unit { number, functions: functions.collect(), segments, variables: variables.collect() }
}

fn segment<'m>(module: &Module, segment: &'m sass::Segment) -> Segment<'m> {
    let address = |target| match target {
        RelocationTarget::Data { segment, offset } => Address::Data { segment: segment.0, offset },
        code => Address::Fixed(module.resolve(code, |_| 0)),
    };
    let addresses = segment.relocations.iter().map(|it| (it.offset, address(it.target))).collect();
    Segment { size: segment.size, align: segment.align, bytes: &segment.bytes, addresses }
}
