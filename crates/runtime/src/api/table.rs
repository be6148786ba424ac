//! All entry points, and the functions that look one up.

use std::sync::LazyLock;

use redden_abi::contexts::{LookupFlags, LookupResult};
use redden_abi::{In, Out, Result, Status};

use super::boundary::answer;
use super::entry::{Entry, Group};
use super::unsupported::Refused;
use super::{
    arrays, capture, contexts, copies, devices, errors, fills, graph_control, graph_nodes, graphs, hip,
    kernels, linker, mapping, memory, modules, pools, references, registration, sharing, streams, textures,
    unsupported,
};
use crate::context::{Call, DefaultStream, Interface};
use crate::process::{Release, trace, unserved};

pub static SERVED: &[&Group] = &[
    &devices::GROUP,
    &GROUP,
    &contexts::GROUP,
    &errors::GROUP,
    &memory::GROUP,
    &pools::GROUP,
    &mapping::GROUP,
    &sharing::GROUP,
    &copies::GROUP,
    &fills::GROUP,
    &arrays::GROUP,
    &textures::GROUP,
    &references::GROUP,
    &streams::GROUP,
    &kernels::GROUP,
    &modules::GROUP,
    &linker::GROUP,
    &graphs::GROUP,
    &graph_nodes::GROUP,
    &graph_control::GROUP,
    &capture::GROUP,
    &registration::GROUP,
    &hip::devices::GROUP,
    &hip::memory::GROUP,
    &hip::kernels::GROUP,
    &hip::graphs::GROUP,
    &hip::textures::GROUP,
];

fn served() -> impl Iterator<Item = &'static Entry> {
    SERVED.iter().flat_map(|group| group.families).flat_map(|family| family.entries)
}

pub fn refused() -> impl Iterator<Item = &'static Refused> {
    unsupported::ENTRIES.iter().chain(hip::unsupported::ENTRIES)
}

/// What a program can call, served or not.
pub fn exported() -> impl Iterator<Item = &'static Entry> {
    served().filter(|entry| entry.release.is_none()).chain(BY_RELEASE).chain(refused().map(|it| &it.entry))
}

/// Exports the functions to which a release of CUDA gave new parameters under their old names. Each hands its arguments on to the
/// row for the program's release.
macro_rules! by_release {
    ($($name:ident $(/ $per_thread:ident)?),* $(,)?) => {
        static BY_RELEASE: &[Entry] = &[$(by_release!(@ Legacy $name), $(by_release!(@ PerThread $per_thread),)?)*];
    };
    (@ $stream:ident $name:ident) => {{
        static CALL: Call = call!(Runtime $stream $name);
        static FORMS: LazyLock<Vec<&Entry>> =
            LazyLock::new(|| served().filter(|entry| entry.call.name == CALL.name).collect());
        export!(Runtime $name: extern "C" fn function(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64, g: u64) -> Status {
            hand_on(CALL, &FORMS, [a, b, c, d, e, f, g])
        });
        Entry { call: CALL, release: None, address: function as *const () }
    }};
}

by_release! {
    cudaCreateTextureObject,
    cudaFuncGetAttributes,
    cudaGetDeviceProperties,
    cudaGetDriverEntryPoint / cudaGetDriverEntryPoint_ptsz,
    cudaGetTextureObjectTextureDesc,
    cudaGraphAddDependencies,
    cudaGraphAddNode,
    cudaGraphExecUpdate,
    cudaGraphGetEdges,
    cudaGraphInstantiate,
    cudaGraphNodeGetDependencies,
    cudaGraphNodeGetDependentNodes,
    cudaGraphRemoveDependencies,
    cudaMemAdvise,
    cudaMemPrefetchAsync / cudaMemPrefetchAsync_ptsz,
    cudaStreamGetCaptureInfo / cudaStreamGetCaptureInfo_ptsz,
    cudaStreamUpdateCaptureDependencies / cudaStreamUpdateCaptureDependencies_ptsz,
}

fn hand_on(call: Call, forms: &[&Entry], [a, b, c, d, e, f, g]: [u64; 7]) -> Status {
    type InWords = extern "C" fn(u64, u64, u64, u64, u64, u64, u64) -> Status;
    let form_in = |release| {
        let known = forms.iter().filter(|form| form.release <= Some(release));
        known.max_by_key(|form| form.release).map(|form| form.address)
    };
    match Release::decide(form_in).and_then(|form| form.ok_or(Status::NOT_SUPPORTED.into())) {
        // SAFETY: these are the six registers that carry arguments and the first word of the stack, as the program left
        // them. The `headers` test checks that no such row takes more.
        Ok(address) => unsafe { std::mem::transmute::<*const (), InWords>(address)(a, b, c, d, e, f, g) },
        Err(error) => answer(call, &|| Err(error.clone())),
    }
}

/// The driver functions whose newest form is younger than CUDA 11, and the version that brought each form.
const LATE_FORMS: &[(&str, i32)] = &[
    ("cuCtxCreate_v3", 11040),
    ("cuCtxCreate_v4", 12050),
    ("cuCtxGetDevice_v2", 13000),
    ("cuCtxSynchronize_v2", 13000),
    ("cuGetProcAddress_v2", 12000),
    ("cuGraphAddDependencies_v2", 12030),
    ("cuGraphAddKernelNode_v2", 12000),
    ("cuGraphAddNode_v2", 12030),
    ("cuGraphExecKernelNodeSetParams_v2", 12000),
    ("cuGraphExecUpdate_v2", 12000),
    ("cuGraphGetEdges_v2", 12030),
    ("cuGraphKernelNodeGetParams_v2", 12000),
    ("cuGraphKernelNodeSetParams_v2", 12000),
    ("cuGraphNodeGetDependencies_v2", 12030),
    ("cuGraphNodeGetDependentNodes_v2", 12030),
    ("cuGraphRemoveDependencies_v2", 12030),
    ("cuMemAdvise_v2", 12020),
    ("cuMemPrefetchAsync_v2", 12020),
    ("cuStreamGetCaptureInfo_v2", 11030),
    ("cuStreamGetCaptureInfo_v3", 12030),
    ("cuStreamGetCtx_v2", 12050),
    ("cuStreamUpdateCaptureDependencies_v2", 12030),
];

/// The first of `names` that an interface has, if it is served. A later one would have other parameters.
fn find(interface: Interface, mut names: impl Iterator<Item = String>) -> Option<&'static Entry> {
    let found = names.find_map(|name| {
        exported().find(|entry| entry.call.interface == interface && entry.call.name == name)
    });
    let is_refused = |found: &Entry| refused().any(|refused| std::ptr::eq(&refused.entry, found));
    let is_always_found =
        |found: &Entry| unsupported::ALWAYS_FOUND.contains(&found.call.name.trim_end_matches("_ptsz"));
    found.filter(|found| !is_refused(found) || is_always_found(found))
}

/// The newest form of a driver function that `version` of CUDA had.
fn find_in_driver(
    call: Call,
    name: In<u8>,
    version: i32,
    flags: LookupFlags,
) -> Result<Option<&'static Entry>> {
    unserved::refuse_caller()?;
    let name = name.text()?;
    trace::note(format_args!("looks for {name}"));
    let endings: &[&str] = match (flags, call.default_stream) {
        (LookupFlags::LEGACY_STREAM, _) | (LookupFlags::DEFAULT, DefaultStream::Legacy) => &[""],
        (LookupFlags::PER_THREAD_DEFAULT_STREAM | LookupFlags::DEFAULT, _) => &["_ptsz", "_ptds", ""],
        _ => return Err(Status::INVALID_VALUE.into()),
    };
    let is_too_new = |form: &String| LATE_FORMS.iter().any(|(late, since)| late == form && *since > version);
    let forms = ["_v4", "_v3", "_v2", ""].map(|form| format!("{name}{form}"));
    let forms = forms.iter().filter(|form| !is_too_new(form));
    Ok(find(
        Interface::Driver,
        forms.flat_map(|form| endings.iter().map(move |ending| format!("{form}{ending}"))),
    ))
}

fn give(entry: Option<&Entry>, address: Out<u64>, result: Out<LookupResult>) -> Result<()> {
    result.set_if_wanted(entry.map_or(LookupResult::SYMBOL_NOT_FOUND, |_| LookupResult::SUCCESS));
    address.set(entry.map_or(0, |entry| entry.address as u64))
}

entry_points! { "Looking functions up", |call|
    Driver[cuGetProcAddress]
    (name: In<u8>, address: Out<u64>, version: i32, flags: LookupFlags) {
        let entry = find_in_driver(call, name, version, flags)?;
        give(entry, address, Out::unwanted()).and(Status::NOT_FOUND.unless(entry.is_some()))
    }
    Runtime[cudaGetDriverEntryPointByVersion / cudaGetDriverEntryPointByVersion_ptsz] Driver[cuGetProcAddress_v2]
    (name: In<u8>, address: Out<u64>, version: i32, flags: LookupFlags, result: Out<LookupResult>) {
        give(find_in_driver(call, name, version, flags)?, address, result)
    }
    Runtime[cudaGetDriverEntryPoint @ 11 / cudaGetDriverEntryPoint_ptsz]
    (name: In<u8>, address: Out<u64>, flags: LookupFlags) {
        let entry = find_in_driver(call, name, Release::Cuda11.version(), flags)?;
        give(entry, address, Out::unwanted()).and(Status::NOT_FOUND.unless(entry.is_some()))
    }
    Runtime[cudaGetDriverEntryPoint @ 12 / cudaGetDriverEntryPoint_ptsz]
    (name: In<u8>, address: Out<u64>, flags: LookupFlags, result: Out<LookupResult>) {
        give(find_in_driver(call, name, Release::likeliest().version(), flags)?, address, result)
    }
    Hip[hipGetProcAddress]
    (name: In<u8>, address: Out<u64>, _version: i32, _flags: u64, result: Out<LookupResult>) {
        let name = name.text()?;
        let entry = find(Interface::Hip, [format!("{name}R0600"), name].into_iter());
        give(entry, address, result).and(Status::INVALID_VALUE.unless(entry.is_some()))
    }
}
