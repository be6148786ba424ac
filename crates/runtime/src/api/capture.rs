//! Turning what is put into a stream into a graph.

use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use redden_abi::graphs::EdgeData;
use redden_abi::streams::{CaptureMode, CaptureStatus, DependencyUpdate};
use redden_abi::{Handle, In, Out, Result, Status};

use super::graphs::ordinary_edges;
use crate::context::Call;
use crate::handles::lock;
use crate::stream::{GRAPHS, Graph, Stream, capture};

thread_local! {
    static MODE: Cell<CaptureMode> = const { Cell::new(CaptureMode::GLOBAL) };
    /// The list that `describe` last gave out.
    static LENT: RefCell<ManuallyDrop<Vec<Handle>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

fn check_mode(mode: CaptureMode) -> Result<()> {
    Status::INVALID_VALUE.unless(mode.is_named())
}

fn describe(
    call: Call,
    stream: Handle,
    status: Out<CaptureStatus>,
    id: Out<Handle>,
    graph: Out<Handle>,
    nodes: Out<*const Handle>,
    count: Out<usize>,
) -> Result<()> {
    let Some(member) = Stream::get(call, stream)?.membership() else {
        return status.set(CaptureStatus::NONE);
    };
    id.set_if_wanted(member.capture.id);
    graph.set_if_wanted(member.capture.graph.handle);
    count.set_if_wanted(member.frontier.len());
    if !nodes.is_null() {
        LENT.with_borrow_mut(|lent| {
            (**lent).clone_from(&member.frontier);
            nodes.set_if_wanted(lent.as_ptr());
        });
    }
    status.set(if member.is_valid() { CaptureStatus::ACTIVE } else { CaptureStatus::INVALIDATED })
}

fn set_dependencies(
    call: Call,
    stream: Handle,
    nodes: In<Handle>,
    count: usize,
    flags: DependencyUpdate,
) -> Result<()> {
    let (stream, nodes) = (Stream::get(call, stream)?, nodes.all(count)?);
    Status::INVALID_VALUE.unless(flags.is_named())?;
    let mut member = lock(&stream.participant.place);
    let member = member.as_mut().ok_or(Status::ILLEGAL_STATE)?;
    if flags == DependencyUpdate::SET_CAPTURE_DEPENDENCIES {
        member.frontier.clear();
    }
    member.depend_on(&nodes);
    Ok(())
}

entry_points! { "Stream capture", |call|
    /// Every mode behaves as the relaxed one: calls such as `cudaMalloc` are allowed meanwhile.
    Runtime[cudaStreamBeginCapture / cudaStreamBeginCapture_ptsz]
    Driver[cuStreamBeginCapture_v2 / cuStreamBeginCapture_v2_ptsz]
    Hip[hipStreamBeginCapture / hipStreamBeginCapture_spt]
    (stream: Handle, mode: CaptureMode) {
        check_mode(mode)?;
        capture::begin(&Stream::get(call, stream)?.participant, Graph::create, Vec::new())
    }
    Runtime[cudaStreamBeginCaptureToGraph / cudaStreamBeginCaptureToGraph_ptsz]
    Driver[cuStreamBeginCaptureToGraph / cuStreamBeginCaptureToGraph_ptsz] Hip[hipStreamBeginCaptureToGraph]
    (stream: Handle, graph: Handle, after: In<Handle>, data: In<EdgeData>, count: usize, mode: CaptureMode) {
        let (graph, after) = (GRAPHS.get(graph)?, after.all(ordinary_edges(data, count)?)?);
        check_mode(mode).and_then(|()| capture::begin(&Stream::get(call, stream)?.participant, || graph, after))
    }
    Runtime[cudaStreamEndCapture / cudaStreamEndCapture_ptsz] Driver[cuStreamEndCapture / cuStreamEndCapture_ptsz]
    Hip[hipStreamEndCapture / hipStreamEndCapture_spt]
    (stream: Handle, graph: Out<Handle>) {
        let ended = capture::end(&Stream::get(call, stream)?.participant);
        graph.set_if_wanted(ended.as_ref().copied().unwrap_or_default());
        ended.map(drop)
    }
    Runtime[cudaThreadExchangeStreamCaptureMode] Driver[cuThreadExchangeStreamCaptureMode]
    Hip[hipThreadExchangeStreamCaptureMode]
    (mode: Out<CaptureMode>) {
        check_mode(mode.get()?)?;
        mode.set(MODE.replace(mode.get()?))
    }
    Runtime[cudaStreamIsCapturing / cudaStreamIsCapturing_ptsz] Driver[cuStreamIsCapturing / cuStreamIsCapturing_ptsz]
    Hip[hipStreamIsCapturing / hipStreamIsCapturing_spt]
    (stream: Handle, status: Out<CaptureStatus>) {
        describe(call, stream, status, Out::unwanted(), Out::unwanted(), Out::unwanted(), Out::unwanted())
    }
    Runtime[cudaStreamGetCaptureInfo @ 11 / cudaStreamGetCaptureInfo_ptsz]
    Driver[cuStreamGetCaptureInfo / cuStreamGetCaptureInfo_ptsz] Hip[hipStreamGetCaptureInfo / hipStreamGetCaptureInfo_spt]
    (stream: Handle, status: Out<CaptureStatus>, id: Out<Handle>) {
        describe(call, stream, status, id, Out::unwanted(), Out::unwanted(), Out::unwanted())
    }
    Runtime[cudaStreamGetCaptureInfo_v2 / cudaStreamGetCaptureInfo_v2_ptsz]
    Driver[cuStreamGetCaptureInfo_v2 / cuStreamGetCaptureInfo_v2_ptsz]
    Hip[hipStreamGetCaptureInfo_v2 / hipStreamGetCaptureInfo_v2_spt]
    (
        stream: Handle, status: Out<CaptureStatus>, id: Out<Handle>, graph: Out<Handle>, nodes: Out<*const Handle>,
        count: Out<usize>,
    ) {
        describe(call, stream, status, id, graph, nodes, count)
    }
    Runtime[
        cudaStreamGetCaptureInfo @ 12 / cudaStreamGetCaptureInfo_ptsz,
        cudaStreamGetCaptureInfo_v3 / cudaStreamGetCaptureInfo_v3_ptsz
    ]
    Driver[cuStreamGetCaptureInfo_v3 / cuStreamGetCaptureInfo_v3_ptsz]
    (
        stream: Handle, status: Out<CaptureStatus>, id: Out<Handle>, graph: Out<Handle>, nodes: Out<*const Handle>,
        data: Out<*const EdgeData>, count: Out<usize>,
    ) {
        data.set_if_wanted(std::ptr::null());
        describe(call, stream, status, id, graph, nodes, count)
    }
    Runtime[cudaStreamUpdateCaptureDependencies @ 11 / cudaStreamUpdateCaptureDependencies_ptsz]
    Driver[cuStreamUpdateCaptureDependencies / cuStreamUpdateCaptureDependencies_ptsz]
    Hip[hipStreamUpdateCaptureDependencies]
    (stream: Handle, nodes: In<Handle>, count: usize, flags: DependencyUpdate) {
        set_dependencies(call, stream, nodes, count, flags)
    }
    Runtime[
        cudaStreamUpdateCaptureDependencies @ 13 / cudaStreamUpdateCaptureDependencies_ptsz,
        cudaStreamUpdateCaptureDependencies_v2 / cudaStreamUpdateCaptureDependencies_v2_ptsz
    ]
    Driver[cuStreamUpdateCaptureDependencies_v2 / cuStreamUpdateCaptureDependencies_v2_ptsz]
    (stream: Handle, nodes: In<Handle>, data: In<EdgeData>, count: usize, flags: DependencyUpdate) {
        set_dependencies(call, stream, nodes, ordinary_edges(data, count)?, flags)
    }
}
