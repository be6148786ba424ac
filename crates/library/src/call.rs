//! The call that is being served, and the ways in which a row gets its work done.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use redden_abi::graphs::NodeType;
use redden_abi::{Handle, In, Passed, Result, Status};
use redden_device::{Error, FaultKind, Reach};
use redden_embedded::{Bytes, Fault, Memory, Outcome, Scalar, Type};
use redden_runtime::library::{compute, lock};
use redden_runtime::{DefaultStream, Interface, Queue, Stream, Work, say};

use crate::rocm::{Forwarded, UNWANTED};
use crate::status::is_own;
use crate::table::{Function, Kind, Role};
use crate::{Address, Library, Provider, Session, find};

type OnCpu = Arc<dyn Fn(Memory) -> Outcome + Send + Sync>;
type OnRocm = Box<dyn Fn(Queue) -> Result<()> + Send + Sync>;

pub struct Call {
    pub library: &'static Library,
    pub function: &'static Function,
    /// The number at the end of the stand-in's name, which tells the releases of a library apart.
    pub soname: u32,
    /// What the `*` in the row's name stands for.
    pub ty: Type,
    pub words: Vec<u64>,
    pub runtime: redden_runtime::Call,
    /// The scalars that have been read from host memory.
    scalars: RefCell<Vec<Range<u64>>>,
    /// The host memory that the work writes, for which the call must wait.
    lent: RefCell<Vec<Range<u64>>>,
}

impl Call {
    pub(crate) fn new(
        library: &'static Library,
        function: &'static Function,
        soname: u32,
        words: Vec<u64>,
    ) -> Self {
        let (name, default_stream) = (function.name, DefaultStream::Legacy);
        let runtime = redden_runtime::Call { name, interface: Interface::Library, default_stream };
        let ty = library.served().get(name).map_or(Type::F32, |served| served.ty);
        Self {
            library,
            function,
            soname,
            ty,
            words,
            runtime,
            scalars: RefCell::default(),
            lent: RefCell::default(),
        }
    }

    /// The same call with one argument replaced, for ROCm's sake.
    #[must_use]
    pub fn with_argument(&self, index: usize, word: u64) -> Self {
        let mut words = self.words.clone();
        words[index] = word;
        Self { words, scalars: self.scalars.clone(), lent: self.lent.clone(), ..*self }
    }

    /// The same call, with a word that nobody reads in place of a result in host memory that the row has set itself.
    /// ROCm would write it again, perhaps from a graph, when the program's word is gone.
    #[must_use]
    pub fn with_unwanted_result(&self, index: usize) -> Self {
        self.with_argument(index, UNWANTED.as_ptr() as u64)
    }

    /// The type of its sizes and indices, which is wider in the functions that end in `_64`.
    pub fn index_type(&self) -> Type {
        if self.function.parameters.contains(&Kind::Int) { Type::I32 } else { Type::I64 }
    }

    pub fn uses_rocm(&self) -> Result<bool> {
        Ok(Provider::of(self.runtime.context()?)? == Provider::Rocm)
    }

    /// A factor, which is read now unless the pointer mode puts it on the device.
    pub fn scalar(&self, session: &Session, address: Address, ty: Type) -> Result<Scalar> {
        Status::INVALID_VALUE.unless(address != 0)?;
        if session.has_device_scalars() { Ok(Scalar::At(address, ty)) } else { self.host_scalar(address, ty) }
    }

    pub fn host_scalar(&self, address: Address, ty: Type) -> Result<Scalar> {
        self.scalars.borrow_mut().push(address..address + ty.bytes() as u64);
        // SAFETY: rows call this only with an argument that points to such a number.
        Ok(Scalar::Value(ty.decode(unsafe { In::<u8>::passed(address) }.bytes(ty.bytes())?)))
    }

    /// Declares an argument that points to a result, wherever the pointer mode puts that.
    pub fn result(&self, session: &Session, address: Address, ty: Type) -> Result<()> {
        Status::INVALID_VALUE.unless(address != 0)?;
        if !session.has_device_scalars() {
            self.lend(address, ty.bytes());
        }
        Ok(())
    }

    /// Declares an argument that points to host memory which the work writes. The call then waits for the work.
    pub fn lend(&self, address: Address, bytes: usize) {
        self.lent.borrow_mut().push(address..address + bytes as u64);
    }

    fn session(&self) -> Result<Option<Arc<Session>>> {
        let mut arguments = self.function.parameters.iter().zip(&self.words);
        arguments.find(|(kind, _)| **kind == Kind::Handle).map(|(_, &word)| find(Handle(word))).transpose()
    }

    /// This very call for ROCm, if that is the provider and the table has a counterpart.
    fn forwarded(&self, is_kept: bool) -> Result<Option<OnRocm>> {
        if self.function.counterparts.is_empty() || !self.uses_rocm()? {
            return Ok(None);
        }
        let has_device_scalars = self.session()?.is_some_and(|session| session.has_device_scalars());
        let mut forwarded =
            Forwarded::new(self.library, self.function, self.words.clone(), has_device_scalars)?;
        if is_kept {
            forwarded.keep(&self.scalars.borrow())?;
        }
        Ok(Some(Box::new(move |queue| forwarded.run(queue))))
    }

    /// Hands this very call to ROCm, if that is the provider and the table has a counterpart. Says whether it did.
    pub fn forward(&self) -> Result<bool> {
        if self.function.counterparts.is_empty() {
            return Ok(false);
        }
        let session = self.session()?;
        let stream =
            Stream::get(self.runtime, session.as_ref().map_or(Handle::NULL, |session| session.stream()))?;
        let is_work = session.is_some() && self.function.role == Role::Call;
        let Some(on_rocm) = self.forwarded(is_work && stream.is_capturing())? else { return Ok(false) };
        match is_work {
            true => self.hand_over(&stream, Some(on_rocm), None)?,
            false => on_rocm(stream.queue()).map_err(as_refusal)?,
        }
        Ok(true)
    }

    /// Submits what the call means. ROCm gets the call itself, if the table has a counterpart.
    pub fn submit(
        &self,
        session: &Session,
        on_cpu: impl Fn(Memory) -> Outcome + Send + Sync + 'static,
    ) -> Result<()> {
        self.submit_shared(session, Arc::new(on_cpu))
    }

    fn submit_shared(&self, session: &Session, on_cpu: OnCpu) -> Result<()> {
        let stream = Stream::get(self.runtime, session.stream())?;
        let on_rocm = match self.forwarded(stream.is_capturing())? {
            None if self.uses_rocm()? => Some(Box::new(|_| Err(Status::NOT_SUPPORTED.into())) as OnRocm),
            forwarded => forwarded,
        };
        self.hand_over(&stream, on_rocm, Some(on_cpu))
    }

    /// Submits an operation that each provider has code for. If ROCm answers "not supported", the CPU does it.
    pub fn submit_either(
        &self,
        stream: Handle,
        on_rocm: impl Fn(Queue) -> Result<()> + Send + Sync + 'static,
        on_cpu: impl Fn(Memory) -> Outcome + Send + Sync + 'static,
    ) -> Result<()> {
        let on_rocm = self.uses_rocm()?.then(|| Box::new(on_rocm) as OnRocm);
        self.hand_over(&*Stream::get(self.runtime, stream)?, on_rocm, Some(Arc::new(on_cpu)))
    }

    /// For what is meant to run on the CPU under either provider.
    pub fn submit_to_cpu(
        &self,
        stream: Handle,
        on_cpu: impl Fn(Memory) -> Outcome + Send + Sync + 'static,
    ) -> Result<()> {
        self.hand_over(&*Stream::get(self.runtime, stream)?, None, Some(Arc::new(on_cpu)))
    }

    /// For a call whose answer depends on the work that it has submitted.
    pub fn wait(&self, session: &Session) -> Result<()> {
        Stream::get(self.runtime, session.stream())?.synchronize()
    }

    fn hand_over(&self, stream: &Stream, on_rocm: Option<OnRocm>, on_cpu: Option<OnCpu>) -> Result<()> {
        let lent = self.lent.take();
        let must_wait = !lent.is_empty();
        if must_wait {
            stream.forbid_capture()?;
        }
        let submitted = stream.submit(Step {
            name: self.function.name,
            on_rocm,
            on_cpu,
            lent,
            is_captured: stream.is_capturing(),
        });
        if must_wait { submitted.and_then(|()| stream.synchronize()) } else { submitted }
    }
}

/// What ROCm lacks, an NVIDIA GPU would have done.
fn as_refusal(error: redden_abi::Error) -> redden_abi::Error {
    match error.reason {
        _ if error.status != Status::NOT_SUPPORTED => error,
        Some(_) => error.refusal(),
        None => error.status.because("ROCm does not support these arguments").refusal(),
    }
}

/// One call's work, in a stream or a graph.
struct Step {
    name: &'static str,
    on_rocm: Option<OnRocm>,
    on_cpu: Option<OnCpu>,
    lent: Vec<Range<u64>>,
    is_captured: bool,
}

impl Work for Step {
    fn node_type(&self) -> NodeType {
        NodeType::KERNEL
    }

    fn run(&self, queue: Queue) -> Result<()> {
        let outcome = match (self.on_rocm.as_ref().map(|on_rocm| on_rocm(queue)), &self.on_cpu) {
            (None, Some(on_cpu)) => self.compute(queue, on_cpu),
            (Some(Err(error)), Some(on_cpu)) if error.status == Status::NOT_SUPPORTED => {
                self.tell_of_fallback();
                self.compute(queue, on_cpu)
            }
            (outcome, _) => outcome.unwrap_or(Ok(())).map_err(as_refusal),
        };
        // A graph's launch cannot give a library's status.
        outcome.map_err(|error| match self.is_captured && is_own(error.status) {
            true => Status::LAUNCH_FAILURE.because(format_args!("ROCm failed at {}", self.name)).refusal(),
            false => error,
        })
    }
}

impl Step {
    fn compute(&self, queue: Queue, on_cpu: &OnCpu) -> Result<()> {
        let (name, on_cpu, lent) = (self.name, Arc::clone(on_cpu), self.lent.clone());
        let fault = move |Fault(cause)| Error::Fault {
            kind: FaultKind::IllegalAddress,
            message: format!("{name}: {cause}"),
        };
        compute(
            queue,
            Box::new(move |device| on_cpu(Memory(&Operands { device, lent: &lent })).map_err(fault)),
        )
    }

    fn tell_of_fallback(&self) {
        static TOLD: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        if lock(&TOLD).insert(self.name) {
            say(format_args!(
                "note: ROCm has no counterpart of this {}, so it runs on the CPU, which is slow",
                self.name
            ));
        }
    }
}

/// The device's memory, and the host memory that a waiting call has lent.
struct Operands<'a> {
    device: &'a dyn Reach,
    lent: &'a [Range<u64>],
}

fn outside(access: &str, address: u64, length: usize) -> Fault {
    Fault(format!("{access} of {length} bytes at {address:#x} is not within one allocation"))
}

impl Bytes for Operands<'_> {
    fn read(&self, address: u64, length: usize) -> Outcome<Cow<'_, [u8]>> {
        self.device.read(address, length).ok_or_else(|| outside("read", address, length))
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Outcome {
        if self.device.write(address, bytes).is_some() {
            return Ok(());
        }
        if !self.lent.iter().any(|lent| lent.contains(&address) && bytes.len() as u64 <= lent.end - address) {
            return Err(outside("write", address, bytes.len()));
        }
        // SAFETY: the program passed this memory for a result, and its call has not returned.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), address as *mut u8, bytes.len()) };
        Ok(())
    }
}
