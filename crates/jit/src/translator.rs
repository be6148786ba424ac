//! Kernels through the translator as they are needed, by way of the cache.
//!
//! Starting the compiler costs as much as compiling a small kernel. So once a module has needed several, each
//! further one brings others of that module along, and their cache entries refer to one shared code object.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use redden_cache::{Cache, Key, digest};
use redden_compiler::{Compiler, Emit};
use redden_device::{Code, Error, Image, Result};
use redden_sass::{FunctionId, INSTRUCTION_BYTES};
use redden_target::Target;
use redden_translate::{Data, Lifted, Options, Variant};

use crate::{Dump, progress};

/// Kernels of a module that are compiled one by one before batches begin.
const SINGLES: usize = 3;
/// In instructions. Each batch may be twice the last, so that guessing never costs much more than was needed.
const FIRST_BATCH: u32 = 2_000;
const LARGEST_BATCH: u32 = 16_000;
const LARGEST_IN_BATCH: u32 = 1_000;
/// Starts a cache entry that holds the name of a batch in place of code.
const REFERENCE: &[u8] = b"batch ";

/// The variable that `--exact-matrices` sets.
pub const EXACT_MATRICES: &str = "REDDEN_EXACT_MATRICES";

pub struct Translator {
    options: Options,
    /// Without one, the cache can still be read.
    compiler: std::result::Result<Compiler, redden_compiler::Error>,
    cache: Cache,
    dump: Option<PathBuf>,
    /// By the digest of the image.
    histories: Mutex<HashMap<Vec<u8>, Arc<Mutex<History>>>>,
    /// By name. Kernels of one batch get the same allocation, and so share one loaded copy.
    batches: Mutex<HashMap<Vec<u8>, Code>>,
}

/// What has been compiled for one image.
struct History {
    misses: usize,
    /// Small kernels that no batch has considered yet.
    untried: Vec<FunctionId>,
    next_batch: u32,
    /// The kernels of this process's own batches, in case the cache could not take them.
    batched: HashMap<FunctionId, Code>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn instructions(image: &Image, kernel: FunctionId) -> u32 {
    image.module().function(kernel).size / INSTRUCTION_BYTES
}

impl Translator {
    /// Each step of each translation is written into the folder `dump`.
    pub fn new(target: Target, dump: Option<PathBuf>) -> Result<Self> {
        let exact_matrices = redden_cache::variable::<u8>(EXACT_MATRICES)?.is_some_and(|value| value != 0);
        Ok(Self {
            options: Options {
                target,
                data: Data::Imported,
                strict: true,
                exact_matrices,
                ..Options::default()
            },
            compiler: Compiler::find(target),
            cache: Cache::from_environment()?,
            dump,
            histories: Mutex::default(),
            batches: Mutex::default(),
        })
    }

    pub fn target(&self) -> Target {
        self.options.target
    }

    pub fn translate(&self, image: &Image, kernel: &str, variant: Variant) -> Result<Code> {
        if variant != self.options.variant {
            return self.of_variant(variant).translate(image, kernel, variant);
        }
        let id = image.kernel_id(kernel)?;
        if let Some(folder) = &self.dump {
            self.dump(folder, image, id)?;
        }
        if let Some(code) = self.cached(image, kernel) {
            return Ok(code);
        }
        let title = format!("translating {}", image.module().function(id).demangled_name());
        progress::while_doing(&title, || self.make(image, id))
    }

    /// One that knows nothing of batches, since such kernels are few.
    fn of_variant(&self, variant: Variant) -> Self {
        Self {
            options: Options { variant, ..self.options },
            compiler: self.compiler.clone(),
            cache: self.cache.clone(),
            dump: self.dump.clone(),
            histories: Mutex::default(),
            batches: Mutex::default(),
        }
    }

    /// Makes sure that the cache holds a kernel.
    pub fn fill_cache(&self, image: &Image, kernel: &str) -> Result<()> {
        if self.cached(image, kernel).is_some() {
            return Ok(());
        }
        let code = self.make(image, image.kernel_id(kernel)?)?;
        if self.cached(image, kernel).is_some() {
            return Ok(());
        }
        // `make` keeps quiet about the cache, so this finds out what is wrong with it.
        let stored = self.cache.put(&self.key(image, kernel.as_bytes()), &code);
        stored.map_err(|error| Error::Unavailable(format!("cannot write to the cache: {error}")))
    }

    fn cached(&self, image: &Image, kernel: &str) -> Option<Code> {
        let entry = self.cache.get(&self.key(image, kernel.as_bytes()))?;
        if !entry.starts_with(REFERENCE) {
            return Some(entry.into());
        }
        let mut batches = lock(&self.batches);
        if !batches.contains_key(&entry) {
            batches.insert(entry.clone(), self.cache.get(&self.key(image, &entry))?.into());
        }
        batches.get(&entry).cloned()
    }

    fn make(&self, image: &Image, id: FunctionId) -> Result<Code> {
        // A dump should show the very code that runs.
        let may_share = self.dump.is_none() && instructions(image, id) <= LARGEST_IN_BATCH;
        if let Some(code) = may_share.then(|| self.make_with_others(image, id)).flatten() {
            return Ok(code);
        }
        let kernel = &image.module().function(id).name;
        let code = self.compile(&self.lift(image, kernel)?, kernel, Emit::CodeObject)?;
        let _ = self.cache.put(&self.key(image, kernel.as_bytes()), &code);
        Ok(code.into())
    }

    fn history(&self, image: &Image) -> Arc<Mutex<History>> {
        let start = || {
            let untried =
                image.module().kernels().filter(|&id| instructions(image, id) <= LARGEST_IN_BATCH).collect();
            Arc::new(Mutex::new(History {
                misses: 0,
                untried,
                next_batch: FIRST_BATCH,
                batched: HashMap::new(),
            }))
        };
        Arc::clone(lock(&self.histories).entry(image.digest().to_vec()).or_insert_with(start))
    }

    /// `None` leaves the kernel to be compiled alone, which is also where any error of its own comes to light.
    fn make_with_others(&self, image: &Image, id: FunctionId) -> Option<Code> {
        let (module, history) = (image.module(), self.history(image));
        let history = &mut *lock(&history);
        if let Some(code) = history.batched.get(&id) {
            return Some(Arc::clone(code));
        }
        let position = history.untried.iter().position(|&other| other == id)?;
        history.untried.remove(position);
        history.misses += 1;
        if history.misses <= SINGLES {
            return None;
        }
        let (mut members, mut size) = (vec![id], 0);
        while let Some(other) = history.untried.pop_if(|_| size < history.next_batch) {
            if self.cached(image, &module.function(other).name).is_none() {
                size += instructions(image, other);
                members.push(other);
            }
        }
        history.next_batch = LARGEST_BATCH.min(2 * history.next_batch);

        let lifted = redden_translate::lift(module, &members, &self.options);
        let name = |&member: &FunctionId| &module.function(member).name;
        members.retain(|member| lifted.refused.iter().all(|refusal| refusal.kernel != *name(member)));
        let code: Code = self.compile(&lifted, name(members.first()?), Emit::CodeObject).ok()?.into();
        let reference = [REFERENCE, digest(&[&code]).as_bytes()].concat();
        let is_stored = self.cache.put(&self.key(image, &reference), &code).is_ok();
        for member in members {
            if is_stored {
                let _ = self.cache.put(&self.key(image, name(&member).as_bytes()), &reference);
            }
            history.batched.insert(member, Arc::clone(&code));
        }
        lock(&self.batches).insert(reference, code);
        history.batched.get(&id).cloned()
    }

    /// `name` is a kernel's, or a batch's.
    fn key(&self, image: &Image, name: &[u8]) -> Key {
        let options = format!("{:?}", self.options);
        let inputs = [redden_compiler::FINGERPRINT.as_bytes(), options.as_bytes(), image.digest(), name];
        Key::new(&inputs, self.compiler.as_ref().ok().map(Compiler::identity))
    }

    fn lift(&self, image: &Image, kernel: &str) -> Result<Lifted> {
        let lifted = redden_translate::lift(image.module(), &[image.kernel_id(kernel)?], &self.options);
        match lifted.refused.first() {
            Some(refusal) => Err(Error::Refused(format!("cannot translate {}", refusal.error))),
            None => Ok(lifted),
        }
    }

    fn compile(&self, module: &Lifted, kernel: &str, emit: Emit) -> Result<Vec<u8>> {
        let compiled = self.compiler.clone().and_then(|compiler| compiler.compile(module, emit));
        compiled.map_err(|error| Error::Refused(format!("cannot compile {kernel}: {error}")))
    }

    fn dump(&self, folder: &Path, image: &Image, id: FunctionId) -> Result<()> {
        let kernel = &image.module().function(id).name;
        let dump = Dump::start(folder, image.module(), id, &self.options)?;
        if let Ok(listing) = image.module().listing(id) {
            dump.write("sass", listing.as_bytes())?;
        }
        let lifted = self.lift(image, kernel)?;
        dump.write("ll", lifted.llvm.as_bytes())?;
        dump.write("s", &self.compile(&lifted, kernel, Emit::Assembly)?)
    }
}
