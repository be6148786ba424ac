use std::cell::{Cell, RefCell};
use std::mem::ManuallyDrop;

use super::graphs::{EdgeData, ordinary_edges};
use crate::capture;
use crate::ffi::{In, Out};
use crate::graph::{GRAPHS, Graph};
use crate::handles::{Handle, lock};
use crate::process::Release;
use crate::status::{Result, Status};
use crate::stream::Stream;

thread_local! {
    static MODE: Cell<u32> = const { Cell::new(0) };
    /// The list that `describe` last gave out.
    static LENT: RefCell<ManuallyDrop<Vec<Handle>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

fn check_mode(mode: u32) -> Result<()> {
    Status::INVALID_VALUE.unless(mode <= 2)
}

pub fn describe(
    stream: Handle,
    status: Out<u32>,
    id: Out<Handle>,
    graph: Out<Handle>,
    nodes: Out<*const Handle>,
    count: Out<usize>,
) -> Result<()> {
    let Some(member) = lock(&Stream::get(stream)?.capture).clone() else { return status.set(0) };
    id.set_if_wanted(member.capture.id);
    graph.set_if_wanted(member.capture.graph.handle);
    count.set_if_wanted(member.frontier.len());
    if !nodes.is_null() {
        LENT.with_borrow_mut(|lent| {
            (**lent).clone_from(&member.frontier);
            nodes.set_if_wanted(lent.as_ptr());
        });
    }
    status.set(if member.is_valid() { 1 } else { 2 })
}

fn set_dependencies(stream: Handle, nodes: In<Handle>, count: usize, flags: u32) -> Result<()> {
    const REPLACE: u32 = 1;
    let (stream, nodes) = (Stream::get(stream)?, nodes.all(count)?);
    Status::INVALID_VALUE.unless(flags <= REPLACE)?;
    let mut member = lock(&stream.capture);
    let member = member.as_mut().ok_or(Status::ILLEGAL_STATE)?;
    if flags == REPLACE {
        member.frontier.clear();
    }
    member.depend_on(&nodes);
    Ok(())
}

entry_points! { "Stream capture":
    /// Every mode behaves as the relaxed one: calls such as `cudaMalloc` are allowed meanwhile.
    cudaStreamBeginCapture | cudaStreamBeginCapture_ptsz | cuStreamBeginCapture_v2
        | cuStreamBeginCapture_v2_ptsz / hipStreamBeginCapture | hipStreamBeginCapture_spt(
        stream: Handle, mode: u32
    ) {
        check_mode(mode).and_then(|()| capture::begin(&Stream::get(stream)?, Graph::create, Vec::new()))
    }
    cudaStreamBeginCaptureToGraph | cudaStreamBeginCaptureToGraph_ptsz | cuStreamBeginCaptureToGraph
        | cuStreamBeginCaptureToGraph_ptsz / hipStreamBeginCaptureToGraph(
        stream: Handle, graph: Handle, after: In<Handle>, data: In<EdgeData>, count: usize, mode: u32
    ) {
        let (graph, after) = (GRAPHS.get(graph)?, after.all(ordinary_edges(data, count)?)?);
        check_mode(mode).and_then(|()| capture::begin(&Stream::get(stream)?, || graph, after))
    }
    cudaStreamEndCapture | cudaStreamEndCapture_ptsz | cuStreamEndCapture | cuStreamEndCapture_ptsz
        / hipStreamEndCapture | hipStreamEndCapture_spt(
        stream: Handle, graph: Out<Handle>
    ) {
        let ended = capture::end(&*Stream::get(stream)?);
        graph.set_if_wanted(ended.unwrap_or_default());
        ended.map(drop)
    }
    cudaThreadExchangeStreamCaptureMode | cuThreadExchangeStreamCaptureMode
        / hipThreadExchangeStreamCaptureMode(mode: Out<u32>) {
        check_mode(mode.get()?)?;
        mode.set(MODE.replace(mode.get()?))
    }
    cudaStreamIsCapturing | cudaStreamIsCapturing_ptsz | cuStreamIsCapturing | cuStreamIsCapturing_ptsz
        / hipStreamIsCapturing | hipStreamIsCapturing_spt(
        stream: Handle, status: Out<u32>
    ) {
        describe(stream, status, Out::unwanted(), Out::unwanted(), Out::unwanted(), Out::unwanted())
    }
    cudaStreamGetCaptureInfo_v2 | cudaStreamGetCaptureInfo_v2_ptsz | cuStreamGetCaptureInfo_v2
        | cuStreamGetCaptureInfo_v2_ptsz / hipStreamGetCaptureInfo_v2 | hipStreamGetCaptureInfo_v2_spt(
        stream: Handle, status: Out<u32>, id: Out<Handle>, graph: Out<Handle>, nodes: Out<*const Handle>,
        count: Out<usize>
    ) {
        describe(stream, status, id, graph, nodes, count)
    }
    cudaStreamGetCaptureInfo | cudaStreamGetCaptureInfo_ptsz | cudaStreamGetCaptureInfo_v3
        | cudaStreamGetCaptureInfo_v3_ptsz | cuStreamGetCaptureInfo_v3 | cuStreamGetCaptureInfo_v3_ptsz(
        stream: Handle, status: Out<u32>, id: Out<Handle>, graph: Out<Handle>, nodes: Out<*const Handle>,
        data: Out<*const EdgeData>, count: Out<usize>
    ) {
        data.set_if_wanted(std::ptr::null());
        describe(stream, status, id, graph, nodes, count)
    }
    cudaStreamUpdateCaptureDependencies | cudaStreamUpdateCaptureDependencies_ptsz(
        stream: Handle, nodes: In<Handle>, third: In<EdgeData>, fourth: usize, fifth: u32
    ) {
        match Release::certain()? {
            Release::Cuda12 => set_dependencies(stream, nodes, third.address() as usize, fourth as u32),
            Release::Cuda13 => set_dependencies(stream, nodes, ordinary_edges(third, fourth)?, fifth),
        }
    }
    cuStreamUpdateCaptureDependencies | cuStreamUpdateCaptureDependencies_ptsz
        / hipStreamUpdateCaptureDependencies(
        stream: Handle, nodes: In<Handle>, count: usize, flags: u32
    ) {
        set_dependencies(stream, nodes, count, flags)
    }
    cudaStreamUpdateCaptureDependencies_v2 | cudaStreamUpdateCaptureDependencies_v2_ptsz
        | cuStreamUpdateCaptureDependencies_v2 | cuStreamUpdateCaptureDependencies_v2_ptsz(
        stream: Handle, nodes: In<Handle>, data: In<EdgeData>, count: usize, flags: u32
    ) {
        set_dependencies(stream, nodes, ordinary_edges(data, count)?, flags)
    }
}
