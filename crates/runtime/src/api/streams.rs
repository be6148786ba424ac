use crate::context::Context;
use crate::event::{EVENTS, Event};
use crate::ffi::{In, Out};
use crate::handles::{Handle, lock};
use crate::status::{Result, Status};
use crate::stream::{Hint, STREAMS, Stream};
use crate::work::{HostCall, Work, run_on_host};

/// Under capture, makes the record or wait a node of the graph, for an event that lives outside it.
const EXTERNAL: u32 = 1;

/// A stream has a cache window, a way of waiting, a priority and two settings for memory domains.
fn hint(attribute: u32) -> Result<u32> {
    Status::INVALID_VALUE.unless(matches!(attribute, 1 | 3 | 8..=10)).map(|()| attribute)
}

entry_points! { "Streams and events":
    cudaStreamCreate / hipStreamCreate(stream: Out<Handle>) { stream.set_with(|| Stream::create(0)) }
    /// All streams have priority 0.
    cudaStreamCreateWithFlags | cudaStreamCreateWithPriority | cuStreamCreate | cuStreamCreateWithPriority
        / hipStreamCreateWithFlags | hipStreamCreateWithPriority(
        stream: Out<Handle>, flags: u32
    ) {
        stream.set_with(|| Stream::create(flags))
    }
    cudaDeviceGetStreamPriorityRange | cuCtxGetStreamPriorityRange / hipDeviceGetStreamPriorityRange(
        least: Out<i32>, greatest: Out<i32>
    ) {
        least.set_if_wanted(0);
        greatest.set_if_wanted(0);
        Context::current().map(drop)
    }
    cudaStreamGetPriority | cudaStreamGetPriority_ptsz | cuStreamGetPriority | cuStreamGetPriority_ptsz
        / hipStreamGetPriority | hipStreamGetPriority_spt(
        stream: Handle, priority: Out<i32>
    ) {
        Stream::get(stream).and_then(|_| priority.set(0))
    }
    cudaStreamGetFlags | cudaStreamGetFlags_ptsz | cuStreamGetFlags | cuStreamGetFlags_ptsz / hipStreamGetFlags
        | hipStreamGetFlags_spt(
        stream: Handle, flags: Out<u32>
    ) {
        flags.set(Stream::get(stream)?.flags)
    }
    cudaStreamGetId | cudaStreamGetId_ptsz | cuStreamGetId | cuStreamGetId_ptsz / hipStreamGetId(
        stream: Handle, id: Out<Handle>
    ) {
        id.set(Stream::get(stream)?.id)
    }
    cudaStreamGetDevice | cudaStreamGetDevice_ptsz | cuStreamGetDevice | cuStreamGetDevice_ptsz
        / hipStreamGetDevice(
        stream: Handle, ordinal: Out<i32>
    ) {
        ordinal.set(Stream::get(stream)?.context.ordinal)
    }
    cuStreamGetCtx | cuStreamGetCtx_ptsz(stream: Handle, context: Out<Handle>) {
        context.set(Stream::get(stream)?.context.handle)
    }
    cuStreamGetCtx_v2 | cuStreamGetCtx_v2_ptsz(
        stream: Handle, context: Out<Handle>, green_context: Out<Handle>
    ) {
        green_context.set_if_wanted(Handle::NULL);
        context.set(Stream::get(stream)?.context.handle)
    }
    /// Hints on caching, waiting and memory domains: kept, and without effect.
    cudaStreamSetAttribute | cudaStreamSetAttribute_ptsz | cuStreamSetAttribute | cuStreamSetAttribute_ptsz
        / hipStreamSetAttribute(
        stream: Handle, attribute: u32, value: In<Hint>
    ) {
        lock(&Stream::get(stream)?.hints).insert(hint(attribute)?, value.get()?);
        Ok(())
    }
    cudaStreamGetAttribute | cudaStreamGetAttribute_ptsz | cuStreamGetAttribute | cuStreamGetAttribute_ptsz
        / hipStreamGetAttribute(
        stream: Handle, attribute: u32, value: Out<Hint>
    ) {
        value.set(lock(&Stream::get(stream)?.hints).get(&hint(attribute)?).copied().unwrap_or_default())
    }
    cudaStreamCopyAttributes | cudaStreamCopyAttributes_ptsz | cuStreamCopyAttributes
        | cuStreamCopyAttributes_ptsz(to: Handle, from: Handle) {
        let hints = lock(&Stream::get(from)?.hints).clone();
        Stream::get(to).map(|to| *lock(&to.hints) = hints)
    }
    cudaStreamDestroy | cuStreamDestroy_v2 / hipStreamDestroy(stream: Handle) {
        STREAMS.remove(stream)?.context.health()
    }
    cudaStreamSynchronize | cudaStreamSynchronize_ptsz | cuStreamSynchronize | cuStreamSynchronize_ptsz
        / hipStreamSynchronize | hipStreamSynchronize_spt(
        stream: Handle
    ) {
        Stream::get(stream)?.synchronize()
    }
    cudaStreamQuery | cudaStreamQuery_ptsz | cuStreamQuery | cuStreamQuery_ptsz / hipStreamQuery
        | hipStreamQuery_spt(stream: Handle) {
        Stream::get(stream)?.query()
    }
    cudaStreamWaitEvent | cudaStreamWaitEvent_ptsz | cuStreamWaitEvent | cuStreamWaitEvent_ptsz
        / hipStreamWaitEvent | hipStreamWaitEvent_spt(
        stream: Handle, event: Handle, flags: u32
    ) {
        let (stream, event) = (Stream::get(stream)?, Event::get(event)?);
        match flags {
            0 => event.precede(&stream),
            EXTERNAL => stream.submit(Work::Wait(event)),
            _ => Err(Status::INVALID_VALUE),
        }
    }
    cudaLaunchHostFunc | cudaLaunchHostFunc_ptsz | cuLaunchHostFunc | cuLaunchHostFunc_ptsz / hipLaunchHostFunc
        | hipLaunchHostFunc_spt(
        stream: Handle, function: Option<extern "C" fn(usize)>, data: usize
    ) {
        Stream::get(stream)?.submit(Work::Host(HostCall::new(function, data)?))
    }
    /// The callback does not run after a fault.
    cudaStreamAddCallback | cudaStreamAddCallback_ptsz | cuStreamAddCallback | cuStreamAddCallback_ptsz
        / hipStreamAddCallback | hipStreamAddCallback_spt(
        handle: Handle, callback: Option<extern "C" fn(Handle, Status, usize)>, data: usize, flags: u32
    ) {
        let stream = Stream::get(handle)?;
        let callback = callback.filter(|_| flags == 0).ok_or(Status::INVALID_VALUE)?;
        stream.forbid_capture()?;
        run_on_host(&stream, move || callback(handle, Status::SUCCESS, data))
    }

    cudaEventCreate / hipEventCreate(event: Out<Handle>) { event.set_with(|| Event::create(0)) }
    cudaEventCreateWithFlags | cuEventCreate(event: Out<Handle>, flags: u32) {
        event.set_with(|| Event::create(flags))
    }
    cudaEventDestroy | cuEventDestroy_v2 / hipEventDestroy(event: Handle) {
        EVENTS.remove(event)?.context.health()
    }
    cudaEventRecord | cudaEventRecord_ptsz | cuEventRecord | cuEventRecord_ptsz / hipEventRecord
        | hipEventRecord_spt(event: Handle, stream: Handle) {
        Event::get(event)?.record(&*Stream::get(stream)?)
    }
    cudaEventRecordWithFlags | cudaEventRecordWithFlags_ptsz | cuEventRecordWithFlags
        | cuEventRecordWithFlags_ptsz / hipEventRecordWithFlags(event: Handle, stream: Handle, flags: u32) {
        let (stream, event) = (Stream::get(stream)?, Event::get(event)?);
        match flags {
            0 => event.record(&stream),
            EXTERNAL => stream.submit(Work::Record(event)),
            _ => Err(Status::INVALID_VALUE),
        }
    }
    cudaEventSynchronize | cuEventSynchronize / hipEventSynchronize(event: Handle) {
        Event::get(event)?.synchronize()
    }
    cudaEventQuery | cuEventQuery / hipEventQuery(event: Handle) { Event::get(event)?.query() }
    cudaEventElapsedTime | cudaEventElapsedTime_v2 | cuEventElapsedTime | cuEventElapsedTime_v2
        / hipEventElapsedTime(
        milliseconds: Out<f32>, start: Handle, end: Handle
    ) {
        milliseconds.set_with(|| Event::get(end)?.milliseconds_since(&*Event::get(start)?))
    }
}
