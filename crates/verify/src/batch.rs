//! Judging many kernels at once, as `redden verify INPUT` does.

use redden_compiler::Compiler;
use redden_sass::{FunctionId, Module};

use crate::search::with_made_up_banks;
use crate::{Candidate, Error, Examination, KernelReport, Pins, Verdict, Workers};

/// What is held against the original.
pub enum Subject {
    Own(Compiler),
    Given(Candidate),
}

pub struct Batch<'a> {
    kernels: &'a [(&'a Module, FunctionId)],
    subject: Subject,
    seed: u64,
    /// Each module that lacks constant banks, and a copy that has made-up ones.
    completed: Vec<(&'a Module, Module)>,
}

impl<'a> Batch<'a> {
    pub fn new(kernels: &'a [(&'a Module, FunctionId)], subject: Subject, seed: u64) -> Result<Self, Error> {
        // Someone else's code has the true constants built in, so only redden's own can be given made-up ones.
        let mut completed = Vec::new();
        if let Subject::Own(compiler) = &subject {
            // Otherwise each kernel would be blamed for it.
            compiler.admit()?;
            for unit in kernels.chunk_by(|a, b| std::ptr::eq(a.0, b.0)) {
                completed.extend(with_made_up_banks(unit[0].0, seed)?.map(|copy| (unit[0].0, copy)));
            }
        }
        Ok(Self { kernels, subject, seed, completed })
    }

    pub fn has_made_up_banks(&self) -> bool {
        !self.completed.is_empty()
    }

    /// Works on every core, and tells of the kernels in order.
    pub fn judge<E: From<Error> + From<std::io::Error>>(
        &self,
        pins: &Pins,
        mut tell: impl FnMut(KernelReport) -> Result<(), E>,
    ) -> Result<(), E> {
        let judge = |&(module, kernel): &(&Module, FunctionId)| self.judge_one(module, kernel, pins);
        Workers { count: None, lead: 1024 }.in_order(self.kernels, judge, |report| tell(report?))
    }

    fn judge_one(&self, module: &Module, kernel: FunctionId, pins: &Pins) -> Result<KernelReport, Error> {
        let copy = self.completed.iter().find(|(given, _)| std::ptr::eq(*given, module));
        let module = copy.map_or(module, |(_, copy)| copy);
        let judge =
            |candidate: &Candidate| Ok(Examination::new(module, kernel, pins, self.seed)?.judge(candidate));
        let report = match &self.subject {
            Subject::Given(candidate) => judge(candidate),
            Subject::Own(compiler) => {
                Candidate::translate(module, kernel, compiler).and_then(|own| judge(&own))
            }
        };
        let untried = |verdict, cause: Error| {
            KernelReport::untried(module.function(kernel), verdict, Some(cause.to_string()))
        };
        match report {
            Err(cause @ Error::Refused(_)) => Ok(untried(Verdict::Refused, cause)),
            Err(cause @ Error::Sass(_)) => Ok(untried(Verdict::Inconclusive, cause)),
            other => other,
        }
    }
}
