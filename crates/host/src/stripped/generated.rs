//! The functions of cudart that only compilers call: those that register kernels, and those behind `<<<...>>>`.
//!
//! They do not name themselves, but they lie side by side in a fixed order. The first is the one that the program hands
//! its fatbins to. The way in which the program calls three of the others confirms the order.

use std::collections::{BTreeMap, BTreeSet};

use super::program::{Found, Function, Program};
use crate::cudart::{REGISTER, release_with};
use crate::elf::Section;
use crate::references::{Use, references};

/// The size of the record that points to a fatbin.
const WRAPPER_BYTES: usize = 24;

const REGISTER_FUNCTION: &str = "__cudaRegisterFunction";
const POP: &str = "__cudaPopCallConfiguration";

/// The ways in which compilers make the fifth argument -1.
const NO_THREAD_LIMIT: [&[u8]; 3] = [b"\x41\xb8\xff\xff\xff\xff", b"\x41\x83\xc8\xff", b"\x6a\xff\x41\x58"];

fn order(release: u32) -> Vec<&'static str> {
    let mut names = vec![
        REGISTER,
        "__cudaRegisterFatBinaryEnd",
        "__cudaUnregisterFatBinary",
        "__cudaRegisterVar",
        "__cudaRegisterManagedVar",
        "__cudaRegisterHostVar",
    ];
    if release == 11 {
        names.extend(["__cudaRegisterTexture", "__cudaRegisterSurface"]);
    }
    names.extend([REGISTER_FUNCTION, "__cudaInitModule", "__cudaPushCallConfiguration", POP]);
    if release > 11 {
        names.extend([
            "__cudaGetKernel",
            "__cudaLaunchKernel",
            "__cudaLaunchKernel_ptsz",
            "__cudaRegisterUnifiedTable",
        ]);
    }
    names
}

/// A constructor takes a wrapper's address and calls `__cudaRegisterFatBinary`, and later the function after that.
fn first(program: &Program, wrappers: Section) -> Option<Function> {
    let wrappers = (0..wrappers.bytes.len()).step_by(WRAPPER_BYTES).map(|offset| wrappers.address_of(offset));
    let taken: Vec<_> =
        references(program.code, wrappers).into_iter().filter(|it| it.kind == Use::Address).collect();
    let calls = program.calls(program.code, 0..program.count());
    let registrar = |from: u64| {
        let end = program.extent(program.containing(from)?).end;
        let later =
            calls[calls.partition_point(|&(at, _)| at < from)..].iter().take_while(|&&(at, _)| at < end);
        let mut callees = later.map(|&(_, callee)| callee);
        callees.next().filter(|first| callees.any(|callee| callee == first + 1))
    };
    let candidates: BTreeSet<_> = taken.iter().filter_map(|reference| registrar(reference.from)).collect();
    candidates.first().copied().filter(|_| candidates.len() == 1)
}

pub fn find(program: &Program, wrappers: Section, named: &Found) -> Result<Found, String> {
    let first_named = named.values().min().ok_or("cudart's entry points were not found")?;
    let order = order(release_with(|name| named.contains_key(name)));
    let first = first(program, wrappers)
        .filter(|first| (1..first_named.saturating_sub(order.len())).contains(first))
        .ok_or("the call that registers its kernels was not found")?;
    let mut found: Found = order.into_iter().map(String::from).zip(first..).collect();
    found.insert("cudaGetExportTable".into(), first - 1);

    let mut callers = BTreeMap::<Function, BTreeSet<Function>>::new();
    for (at, callee) in program.calls(program.code, found.values().chain(named.values()).copied()) {
        callers.entry(callee).or_default().extend(program.containing(at));
    }
    let callers_of = |name: &str| {
        let function = found.get(name).or(named.get(name));
        function.and_then(|function| callers.get(function)).into_iter().flatten().copied()
    };
    let confirm = |name: &str, is_typical: &dyn Fn(Function) -> bool| {
        let is_confirmed = callers_of(name).next().is_none() || callers_of(name).any(is_typical);
        if is_confirmed { Ok(()) } else { Err(format!("what should be {name} is not called like it")) }
    };
    confirm(REGISTER_FUNCTION, &|caller| {
        NO_THREAD_LIMIT.iter().any(|code| memchr::memmem::find(program.body(caller).bytes, code).is_some())
    })?;
    let launches =
        ["cudaLaunchKernel", "cudaLaunchKernel_ptsz", "__cudaLaunchKernel", "__cudaLaunchKernel_ptsz"];
    let mut launchers: BTreeSet<_> = launches.into_iter().flat_map(callers_of).collect();
    // Without optimisation, a stub launches through a helper.
    let calls = program.calls(program.code, launchers.iter().copied());
    launchers.extend(calls.into_iter().filter_map(|(at, _)| program.containing(at)));
    confirm(POP, &|caller| launchers.contains(&caller))?;
    if callers_of("cudaGetExportTable").next().is_some() {
        return Err("it uses the driver's private interfaces, as NVIDIA's own libraries do".into());
    }
    Ok(found)
}
