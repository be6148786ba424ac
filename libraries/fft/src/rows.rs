//! cuFFT's functions. No plan needs a work area of the program's.

use redden_library::enums::Property;
use redden_library::prelude::*;
use redden_library::table::Kind;

use crate::INVALID_PLAN;
use crate::layout::{Embedding, Layout, types};
use crate::plan::{self, FORWARD, INVERSE, Made};

/// That of the headers from which the table was made.
fn version(call: &Call) -> [i32; 3] {
    match call.soname {
        10 => [10, 9, 0],
        11 => [11, 4, 1],
        _ => [12, 2, 0],
    }
}

fn many(
    call: &Call,
    rank: i64,
    lengths: Untyped,
    sides: [(Untyped, i64, i64); 2],
    types: [Type; 2],
    batch: i64,
) -> Result<Layout> {
    invalid_unless((1..=3).contains(&rank))?;
    let read = |array: Untyped| match call.function.parameters.contains(&Kind::Long) {
        true => array.input::<i64>().all(rank as usize),
        false => Ok(array.input::<i32>().all(rank as usize)?.into_iter().map(i64::from).collect()),
    };
    let [input, output] = sides.map(|(lengths, stride, distance)| {
        Some(Embedding { lengths: read(lengths).ok()?, stride, distance })
    });
    Layout { lengths: read(lengths)?, embeddings: input.zip(output).map(Into::into), types, batch }.checked()
}

fn make(handle: i64, layout: Result<Layout>, work: Out<usize>) -> Result<()> {
    exists(handle)?;
    let made = Made::new(layout?);
    plan::with(handle, |plan| plan.made.replace(made))?;
    work.set_if_wanted(0);
    Ok(())
}

fn estimate(handle: Option<i64>, layout: Result<Layout>, work: Out<usize>) -> Result<()> {
    handle.map_or(Ok(()), exists).and(layout).and_then(|_| work.set(0))
}

fn exists(handle: i64) -> Result<()> {
    plan::with(handle, |_| ())
}

/// `expected` is what the function's name says of the plan.
fn execute(
    call: &Call,
    handle: i64,
    expected: Option<[Type; 2]>,
    input: Address,
    output: Address,
    direction: i64,
) -> Result<()> {
    let plan = plan::with(handle, |plan| plan.clone())?;
    let made = plan.made.ok_or(INVALID_PLAN)?;
    let types = made.layout.types;
    let direction = match types.map(Type::is_complex) {
        [false, _] => FORWARD,
        [_, false] => INVERSE,
        _ => direction,
    };
    invalid_unless(input != 0 && output != 0 && matches!(direction, FORWARD | INVERSE))?;
    invalid_unless(expected.is_none_or(|expected| expected == types))?;
    let transform = made.layout.transform(input, output, direction == INVERSE);
    call.submit_either(
        plan.stream,
        move |queue| made.on_rocm(queue, input, output, direction),
        move |memory| transform.run(memory),
    )
}

rows! { pub PLANS: Host, |call|
    ["cufftCreate"] (handle: Out<i32>) { plan::create(call, handle, None) }
    ["cufftDestroy"] (handle: i64) { plan::destroy(handle) }
    ["cufftSetStream"] (handle: i64, stream: Handle) { plan::with(handle, |plan| plan.stream = stream) }
    /// No plan needs a work area of the program's.
    ["cufftSetWorkArea", "cufftSetAutoAllocation", "cufftXtSetWorkAreaPolicy", "cufftSetPlanPropertyInt64"] (handle: i64) {
        exists(handle)
    }
    ["cufftGetSize"] (handle: i64, work: Out<usize>) { exists(handle).and_then(|()| work.set(0)) }
    ["cufftGetVersion"] (number: Out<i32>) {
        let [major, minor, patch] = version(call);
        number.set(1000 * major + 100 * minor + patch)
    }
    ["cufftGetProperty"] (Property(part): Property, number: Out<i32>) { number.set(version(call)[part]) }

    ["cufftPlan1d"] (handle: Out<i32>, x: i64, kind: i64, batch: i64) { plan::create(call, handle, Some(Layout::packed(&[x], kind, batch)?)) }
    ["cufftMakePlan1d"] (handle: i64, x: i64, kind: i64, batch: i64, work: Out<usize>) { make(handle, Layout::packed(&[x], kind, batch), work) }
    ["cufftGetSize1d"] (handle: i64, x: i64, kind: i64, batch: i64, work: Out<usize>) { estimate(Some(handle), Layout::packed(&[x], kind, batch), work) }
    ["cufftEstimate1d"] (x: i64, kind: i64, batch: i64, work: Out<usize>) { estimate(None, Layout::packed(&[x], kind, batch), work) }

    ["cufftPlan2d"] (handle: Out<i32>, x: i64, y: i64, kind: i64) { plan::create(call, handle, Some(Layout::packed(&[x, y], kind, 1)?)) }
    ["cufftMakePlan2d"] (handle: i64, x: i64, y: i64, kind: i64, work: Out<usize>) { make(handle, Layout::packed(&[x, y], kind, 1), work) }
    ["cufftGetSize2d"] (handle: i64, x: i64, y: i64, kind: i64, work: Out<usize>) { estimate(Some(handle), Layout::packed(&[x, y], kind, 1), work) }
    ["cufftEstimate2d"] (x: i64, y: i64, kind: i64, work: Out<usize>) { estimate(None, Layout::packed(&[x, y], kind, 1), work) }

    ["cufftPlan3d"] (handle: Out<i32>, x: i64, y: i64, z: i64, kind: i64) { plan::create(call, handle, Some(Layout::packed(&[x, y, z], kind, 1)?)) }
    ["cufftMakePlan3d"] (handle: i64, x: i64, y: i64, z: i64, kind: i64, work: Out<usize>) { make(handle, Layout::packed(&[x, y, z], kind, 1), work) }
    ["cufftGetSize3d"] (handle: i64, x: i64, y: i64, z: i64, kind: i64, work: Out<usize>) { estimate(Some(handle), Layout::packed(&[x, y, z], kind, 1), work) }
    ["cufftEstimate3d"] (x: i64, y: i64, z: i64, kind: i64, work: Out<usize>) { estimate(None, Layout::packed(&[x, y, z], kind, 1), work) }

    ["cufftPlanMany"] (handle: Out<i32>, rank: i64, n: Untyped, inner: Untyped, istride: i64, idist: i64, outer: Untyped, ostride: i64, odist: i64,
     kind: i64, batch: i64) { plan::create(call, handle, Some(many(call, rank, n, [(inner, istride, idist), (outer, ostride, odist)], types(kind)?, batch)?)) }
    ["cufftMakePlanMany", "cufftMakePlanMany64"] (handle: i64, rank: i64, n: Untyped, inner: Untyped, istride: i64, idist: i64, outer: Untyped, ostride: i64, odist: i64,
     kind: i64, batch: i64, work: Out<usize>) { make(handle, many(call, rank, n, [(inner, istride, idist), (outer, ostride, odist)], types(kind)?, batch), work) }
    ["cufftGetSizeMany", "cufftGetSizeMany64"] (handle: i64, rank: i64, n: Untyped, inner: Untyped, istride: i64, idist: i64, outer: Untyped, ostride: i64, odist: i64,
     kind: i64, batch: i64, work: Out<usize>) { estimate(Some(handle), many(call, rank, n, [(inner, istride, idist), (outer, ostride, odist)], types(kind)?, batch), work) }
    ["cufftEstimateMany"] (rank: i64, n: Untyped, inner: Untyped, istride: i64, idist: i64, outer: Untyped, ostride: i64, odist: i64,
     kind: i64, batch: i64, work: Out<usize>) { estimate(None, many(call, rank, n, [(inner, istride, idist), (outer, ostride, odist)], types(kind)?, batch), work) }
    ["cufftXtMakePlanMany"]
    (handle: i64, rank: i64, n: Untyped, inner: Untyped, istride: i64, idist: i64, input: Type, outer: Untyped, ostride: i64,
     odist: i64, output: Type, batch: i64, work: Out<usize>) {
        make(handle, many(call, rank, n, [(inner, istride, idist), (outer, ostride, odist)], [input, output], batch), work)
    }
    ["cufftXtGetSizeMany"]
    (handle: i64, rank: i64, n: Untyped, inner: Untyped, istride: i64, idist: i64, input: Type, outer: Untyped, ostride: i64,
     odist: i64, output: Type, batch: i64, work: Out<usize>) {
        estimate(Some(handle), many(call, rank, n, [(inner, istride, idist), (outer, ostride, odist)], [input, output], batch), work)
    }
}

rows! { pub TRANSFORMS: Both, |call|
    ["cufftXtExec"] (handle: i64, input: Address, output: Address, direction: i64) {
        execute(call, handle, None, input, output, direction)
    }
    ["cufftExecC2C"] (handle: i64, input: Address, output: Address, direction: i64) {
        execute(call, handle, Some([Type::C32, Type::C32]), input, output, direction)
    }
    ["cufftExecZ2Z"] (handle: i64, input: Address, output: Address, direction: i64) {
        execute(call, handle, Some([Type::C64, Type::C64]), input, output, direction)
    }
    ["cufftExecR2C"] (handle: i64, input: Address, output: Address) {
        execute(call, handle, Some([Type::F32, Type::C32]), input, output, FORWARD)
    }
    ["cufftExecD2Z"] (handle: i64, input: Address, output: Address) {
        execute(call, handle, Some([Type::F64, Type::C64]), input, output, FORWARD)
    }
    ["cufftExecC2R"] (handle: i64, input: Address, output: Address) {
        execute(call, handle, Some([Type::C32, Type::F32]), input, output, INVERSE)
    }
    ["cufftExecZ2D"] (handle: i64, input: Address, output: Address) {
        execute(call, handle, Some([Type::C64, Type::F64]), input, output, INVERSE)
    }
}
