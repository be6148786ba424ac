//! Streams and events.

use redden_abi::kernels::LaunchAttributeId as Id;
use redden_abi::streams::{EventFlags, EventUse, HostFunction, StreamCallback, StreamFlags, StreamHint};
use redden_abi::{Handle, In, Out, Result, Status};

use crate::handles::lock;
use crate::stream::{EVENTS, Event, HostCall, Record, STREAMS, Stream, Wait};

const HINTS: [Id; 5] = [
    Id::ACCESS_POLICY_WINDOW,
    Id::SYNCHRONIZATION_POLICY,
    Id::PRIORITY,
    Id::MEM_SYNC_DOMAIN_MAP,
    Id::MEM_SYNC_DOMAIN,
];

fn hint(attribute: Id) -> Result<Id> {
    Status::INVALID_VALUE.unless(HINTS.contains(&attribute)).map(|()| attribute)
}

entry_points! { "Streams and events", |call|
    Runtime[cudaStreamCreate] Hip[hipStreamCreate]
    (stream: Out<Handle>) { stream.set_with(|| Stream::create(call, StreamFlags::NONE)) }
    /// All streams have priority 0.
    Runtime[cudaStreamCreateWithFlags, cudaStreamCreateWithPriority]
    Driver[cuStreamCreate, cuStreamCreateWithPriority] Hip[hipStreamCreateWithFlags, hipStreamCreateWithPriority]
    (stream: Out<Handle>, flags: StreamFlags) {
        stream.set_with(|| Stream::create(call, flags))
    }
    Runtime[cudaDeviceGetStreamPriorityRange] Driver[cuCtxGetStreamPriorityRange] Hip[hipDeviceGetStreamPriorityRange]
    (least: Out<i32>, greatest: Out<i32>) {
        least.set_if_wanted(0);
        greatest.set_if_wanted(0);
        call.context().map(drop)
    }
    Runtime[cudaStreamGetPriority / cudaStreamGetPriority_ptsz] Driver[cuStreamGetPriority / cuStreamGetPriority_ptsz]
    Hip[hipStreamGetPriority / hipStreamGetPriority_spt]
    (stream: Handle, priority: Out<i32>) {
        Stream::get(call, stream).and_then(|_| priority.set(0))
    }
    Runtime[cudaStreamGetFlags / cudaStreamGetFlags_ptsz] Driver[cuStreamGetFlags / cuStreamGetFlags_ptsz]
    Hip[hipStreamGetFlags / hipStreamGetFlags_spt]
    (stream: Handle, flags: Out<StreamFlags>) {
        flags.set(Stream::get(call, stream)?.flags)
    }
    Runtime[cudaStreamGetId / cudaStreamGetId_ptsz] Driver[cuStreamGetId / cuStreamGetId_ptsz] Hip[hipStreamGetId]
    (stream: Handle, id: Out<Handle>) {
        id.set(Stream::get(call, stream)?.id)
    }
    Runtime[cudaStreamGetDevice / cudaStreamGetDevice_ptsz] Driver[cuStreamGetDevice / cuStreamGetDevice_ptsz]
    Hip[hipStreamGetDevice]
    (stream: Handle, ordinal: Out<i32>) {
        ordinal.set(Stream::get(call, stream)?.context.ordinal)
    }
    Driver[cuStreamGetCtx / cuStreamGetCtx_ptsz]
    (stream: Handle, context: Out<Handle>) {
        context.set(Stream::get(call, stream)?.context.handle)
    }
    Driver[cuStreamGetCtx_v2 / cuStreamGetCtx_v2_ptsz]
    (stream: Handle, context: Out<Handle>, green_context: Out<Handle>) {
        green_context.set_if_wanted(Handle::NULL);
        context.set(Stream::get(call, stream)?.context.handle)
    }
    /// Hints on caching, waiting and memory domains: kept, and without effect.
    Runtime[cudaStreamSetAttribute / cudaStreamSetAttribute_ptsz]
    Driver[cuStreamSetAttribute / cuStreamSetAttribute_ptsz] Hip[hipStreamSetAttribute]
    (stream: Handle, attribute: Id, value: In<StreamHint>) {
        lock(&Stream::get(call, stream)?.hints).insert(hint(attribute)?, value.get()?);
        Ok(())
    }
    Runtime[cudaStreamGetAttribute / cudaStreamGetAttribute_ptsz]
    Driver[cuStreamGetAttribute / cuStreamGetAttribute_ptsz] Hip[hipStreamGetAttribute]
    (stream: Handle, attribute: Id, value: Out<StreamHint>) {
        value.set(lock(&Stream::get(call, stream)?.hints).get(&hint(attribute)?).copied().unwrap_or_default())
    }
    Runtime[cudaStreamCopyAttributes / cudaStreamCopyAttributes_ptsz]
    Driver[cuStreamCopyAttributes / cuStreamCopyAttributes_ptsz]
    (to: Handle, from: Handle) {
        let hints = lock(&Stream::get(call, from)?.hints).clone();
        Stream::get(call, to).map(|to| *lock(&to.hints) = hints)
    }
    Runtime[cudaStreamDestroy] Driver[cuStreamDestroy_v2] Hip[hipStreamDestroy]
    (stream: Handle) {
        STREAMS.remove(stream)?.context.health()
    }
    Runtime[cudaStreamSynchronize / cudaStreamSynchronize_ptsz] Driver[cuStreamSynchronize / cuStreamSynchronize_ptsz]
    Hip[hipStreamSynchronize / hipStreamSynchronize_spt]
    (stream: Handle) {
        Stream::get(call, stream)?.synchronize()
    }
    Runtime[cudaStreamQuery / cudaStreamQuery_ptsz] Driver[cuStreamQuery / cuStreamQuery_ptsz]
    Hip[hipStreamQuery / hipStreamQuery_spt]
    (stream: Handle) {
        Stream::get(call, stream)?.query()
    }
    Runtime[cudaStreamWaitEvent / cudaStreamWaitEvent_ptsz] Driver[cuStreamWaitEvent / cuStreamWaitEvent_ptsz]
    Hip[hipStreamWaitEvent / hipStreamWaitEvent_spt]
    (stream: Handle, event: Handle, flags: EventUse) {
        let (stream, event) = (Stream::get(call, stream)?, Event::get(call, event)?);
        match flags {
            EventUse::DEFAULT => event.precede(&stream),
            EventUse::EXTERNAL => stream.submit(Wait(event)),
            _ => Err(Status::INVALID_VALUE.into()),
        }
    }
    Runtime[cudaLaunchHostFunc / cudaLaunchHostFunc_ptsz] Driver[cuLaunchHostFunc / cuLaunchHostFunc_ptsz]
    Hip[hipLaunchHostFunc / hipLaunchHostFunc_spt]
    (stream: Handle, function: HostFunction, data: usize) {
        Stream::get(call, stream)?.submit(HostCall::new(function, data)?)
    }
    /// The callback does not run after a fault.
    Runtime[cudaStreamAddCallback / cudaStreamAddCallback_ptsz] Driver[cuStreamAddCallback / cuStreamAddCallback_ptsz]
    Hip[hipStreamAddCallback / hipStreamAddCallback_spt]
    (handle: Handle, callback: StreamCallback, data: usize, flags: u32) {
        let stream = Stream::get(call, handle)?;
        let callback = callback.filter(|_| flags == 0).ok_or(Status::INVALID_VALUE)?;
        stream.forbid_capture()?;
        stream.queue().run_on_host(move || callback(handle, Status::SUCCESS, data))
    }

    Runtime[cudaEventCreate] Hip[hipEventCreate]
    (event: Out<Handle>) { event.set_with(|| Event::create(call, EventFlags::NONE)) }
    Runtime[cudaEventCreateWithFlags] Driver[cuEventCreate]
    (event: Out<Handle>, flags: EventFlags) {
        event.set_with(|| Event::create(call, flags))
    }
    Runtime[cudaEventDestroy] Driver[cuEventDestroy_v2] Hip[hipEventDestroy]
    (event: Handle) {
        EVENTS.remove(event)?.context.health()
    }
    Runtime[cudaEventRecord / cudaEventRecord_ptsz] Driver[cuEventRecord / cuEventRecord_ptsz]
    Hip[hipEventRecord / hipEventRecord_spt]
    (event: Handle, stream: Handle) {
        Event::get(call, event)?.record(&*Stream::get(call, stream)?)
    }
    Runtime[cudaEventRecordWithFlags / cudaEventRecordWithFlags_ptsz]
    Driver[cuEventRecordWithFlags / cuEventRecordWithFlags_ptsz] Hip[hipEventRecordWithFlags]
    (event: Handle, stream: Handle, flags: EventUse) {
        let (stream, event) = (Stream::get(call, stream)?, Event::get(call, event)?);
        match flags {
            EventUse::DEFAULT => event.record(&stream),
            EventUse::EXTERNAL => stream.submit(Record(event)),
            _ => Err(Status::INVALID_VALUE.into()),
        }
    }
    Runtime[cudaEventSynchronize] Driver[cuEventSynchronize] Hip[hipEventSynchronize]
    (event: Handle) {
        Event::get(call, event)?.synchronize()
    }
    Runtime[cudaEventQuery] Driver[cuEventQuery] Hip[hipEventQuery]
    (event: Handle) { Event::get(call, event)?.query() }
    Runtime[cudaEventElapsedTime, cudaEventElapsedTime_v2] Driver[cuEventElapsedTime, cuEventElapsedTime_v2]
    Hip[hipEventElapsedTime]
    (milliseconds: Out<f32>, start: Handle, end: Handle) {
        milliseconds.set_with(|| Event::get(call, end)?.milliseconds_since(&*Event::get(call, start)?))
    }
}
