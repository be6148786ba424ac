//! Judging a program's real launches. The program goes on with the interpreter's results.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use redden_device::{Counts, Error, Launch, LoadedModule, Result};
use redden_emulator::CodeObject;
use redden_interpreter::Options;
use redden_jit::{Translator, Variants};
use redden_memory::Memory;
use redden_software::{Engine, MULTIPROCESSORS, Runnable, interpreter_error};

use crate::analysis::Original;
use crate::judge::{Baseline, Doubt, DoubtKind, Experiment, Outcome, Run, Tracer};
use crate::report::{self, Difference, Evidence, KernelReport, Verdict};
use crate::services::Services;
use crate::tally::Tally;
use crate::translation::Translation;

/// An engine that runs each launch on the interpreter and on the emulator, and keeps each kernel's verdict so
/// far in a file of its own in a folder.
pub struct Comparing {
    translator: Arc<Translator>,
    memory: Arc<Memory>,
    folder: PathBuf,
    seed: u64,
}

impl Comparing {
    pub fn new(translator: Translator, folder: PathBuf, seed: u64) -> Self {
        Self { translator: Arc::new(translator), memory: Arc::default(), folder, seed }
    }
}

fn unavailable(cause: impl ToString) -> Error {
    Error::Unavailable(cause.to_string())
}

impl Engine for Comparing {
    fn name(&self) -> String {
        format!("redden verify ({})", self.translator.target())
    }

    fn memory(&self) -> &Arc<Memory> {
        &self.memory
    }

    fn prepare(&self, module: &Arc<LoadedModule>, kernel: &str) -> Result<Box<dyn Runnable>> {
        let (image, id) = (module.image(), module.image().kernel_id(kernel)?);
        let file = tempfile::Builder::new().suffix(".json").tempfile_in(&self.folder).map_err(unavailable)?;
        let file = file.into_temp_path().keep().map_err(unavailable)?;
        let original = Original::new(image.module(), id).map_err(|error| Error::Refused(error.to_string()));
        let (translator, own, name) = (Arc::clone(&self.translator), Arc::clone(image), kernel.to_owned());
        let load = move |variant| {
            CodeObject::parse(&translator.translate(&own, &name, variant)?).map_err(unavailable)
        };
        let code = Variants::new(module, kernel, self.translator.target(), Box::new(load));
        if let Some(refusal) = original.as_ref().err().or(code.as_ref().err()) {
            let report = KernelReport::untried(
                image.module().function(id),
                Verdict::Refused,
                Some(refusal.to_string()),
            );
            write_report(&file, &report).map_err(unavailable)?;
        }
        let (module, progress) = (Arc::clone(module), Mutex::default());
        Ok(Box::new(Compared {
            module,
            original: original?,
            code: code.ok(),
            file,
            seed: self.seed,
            progress,
        }))
    }
}

struct Compared {
    module: Arc<LoadedModule>,
    original: Original,
    /// Without it the program still runs, so that its other kernels are judged.
    code: Option<Variants<CodeObject>>,
    file: PathBuf,
    seed: u64,
    /// The launches so far, and their outcomes.
    progress: Mutex<(u64, Tally)>,
}

impl Runnable for Compared {
    fn run(&self, memory: &Memory, launch: &Launch) -> Result<Counts> {
        let (module, original) = (self.module.image().module(), &self.original);
        let services = &Services::at(memory, self.module.services());
        let mut options = Options { multiprocessors: MULTIPROCESSORS, ..Options::default() };
        options.spare_stack = options.spare_stack.max(launch.stack_bytes);
        let experiment =
            Experiment { module, original, launch, segments: self.module.segments(), services, options };

        let (count, tally) = &mut *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        let report = match self.code.as_ref().filter(|_| tally.difference.is_none()) {
            None => experiment.interpret(memory, options, None).map_err(interpreter_error)?,
            Some(code) => {
                let finished = self.judge(&experiment, memory, &*code.serving(launch)?, *count, tally);
                // That one launch of several has nothing to do is no reason for doubt.
                let convincing =
                    tally.doubt.as_ref().is_none_or(|doubt| doubt.kind == DoubtKind::NothingStored);
                let report = tally.report(original.function(module), original, convincing);
                write_report(&self.file, &report).map_err(unavailable)?;
                finished?
            }
        };
        Ok(Counts { warp_instructions: Some(report.warp_instructions), ..Counts::default() })
    }
}

impl Compared {
    fn judge(
        &self,
        experiment: &Experiment,
        memory: &Memory,
        code: &CodeObject,
        number: u64,
        tally: &mut Tally,
    ) -> Result<redden_interpreter::Report> {
        let Experiment { module, original, launch, .. } = *experiment;
        let function = original.function(module);
        let kernel =
            code.kernel(&function.name).ok_or_else(|| unavailable("a translation lacks its kernel"))?;
        let translation = Translation::new(code, kernel, function, false).map_err(unavailable)?;
        let start = memory.copy().map_err(unavailable)?;
        let mut tracer = Tracer::new(experiment);
        let report = experiment.interpret(memory, experiment.options, Some(&mut tracer));
        let report =
            report.inspect_err(|error| tally.doubt(error.clone().into())).map_err(interpreter_error)?;
        let run = Run { start, end: memory.copy().map_err(unavailable)?, report };

        let baseline = Baseline::new(experiment, run, tracer.finish(), false);
        let judge =
            |baseline: &Baseline| baseline.judge(experiment, &translation, self.seed.wrapping_add(number));
        match baseline.as_ref().map(|baseline| (baseline, judge(baseline))).map_err(Doubt::clone) {
            Ok((baseline, Outcome::Agree(agreement))) => tally.agree(&baseline.trace, agreement),
            Ok((_, Outcome::Doubt(doubt))) | Err(doubt) => {
                tally.set_aside(Doubt::new(doubt.kind, format!("launch {number}: {doubt}")));
            }
            Ok((_, Outcome::Differ(mut evidence))) => {
                if let Evidence::Memory { address, place, .. } = &mut evidence {
                    let allocation = memory.allocation(*address).map(|range| {
                        format!(
                            "byte {} of an allocation of {}",
                            *address - range.start,
                            range.end - range.start
                        )
                    });
                    *place = report::place_in_variable(module, experiment.segments, *address).or(allocation);
                }
                let launch = format!(
                    "number {number}, {}",
                    report::shape(launch.grid, launch.block, launch.dynamic_shared)
                );
                tally.difference = Some(Difference { launch: Some(launch), evidence, repeat: None });
            }
        }
        Ok(report)
    }
}

/// Replaces the file whole, since the program may end at any moment.
fn write_report(file: &Path, report: &KernelReport) -> io::Result<()> {
    let draft = file.with_extension("draft");
    std::fs::File::create(&draft)?.write_all(&serde_json::to_vec(report)?)?;
    std::fs::rename(draft, file)
}

/// The verdicts that a [`Comparing`] engine left in a folder, in order of name. A kernel that several processes
/// or modules ran has the worst of its verdicts.
pub fn read_reports(folder: &Path) -> io::Result<Vec<KernelReport>> {
    let mut reports = BTreeMap::<String, KernelReport>::new();
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        let bytes = std::fs::read(&path)?;
        // A kernel that was loaded but never launched leaves an empty file.
        if path.extension().is_some_and(|extension| extension == "json") && !bytes.is_empty() {
            let report: KernelReport = serde_json::from_slice(&bytes)?;
            let rank = |report: &KernelReport| (report.verdict, report.launches);
            if reports.get(&report.name).is_none_or(|known| rank(known) < rank(&report)) {
                reports.insert(report.name.clone(), report);
            }
        }
    }
    Ok(reports.into_values().collect())
}
