//! What LLVM is asked to do, and how each kind of compiler is asked.

use std::borrow::Cow;
use std::process::Command;

use redden_translate::{DISPATCH_ATTRIBUTE, FLUSHING_ATTRIBUTE};
use serde::{Deserialize, Serialize};

use crate::{Compiler, Emit, Error, Kind, PINNED_VERSION, shield, webs};

/// A reduction is handed its operation as a function, which only the second round can inline.
const FIRST_PASSES: &str = "always-inline,always-inline";

/// What lifted code needs before code generation. ptxas has done the rest, so nothing here threads jumps, or
/// unrolls, unswitches or vectorises loops.
const FUNCTION_PASSES: &[&str] = &[
    // Registers that ptxas spilt, and the seams between lifted instructions.
    "sroa",
    "early-cse<memssa>",
    "instcombine<no-verify-fixpoint>",
    "simplifycfg",
    "correlated-propagation",
    "aggressive-instcombine",
    "reassociate",
    // A test at the head of a divergent loop costs two masks in each round, and at its foot one.
    "loop-mssa(licm,loop-rotate,licm)",
    "gvn",
    "bdce",
    "instcombine<no-verify-fixpoint>",
    "adce",
    "simplifycfg",
    // One latch for each loop, which `shield` then keeps.
    "loop-simplify",
];

/// The attributor finds which of its hidden arguments and registers a kernel can do without.
const LAST_AMDGPU_PASSES: &str = "globaldce,amdgpu-attributor";

/// clang and comgr take a level, and no list of passes.
const DRIVER_OPTIONS: &[&str] = &["-O3", "-w", "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops"];

const CODEGEN_OPTIONS: &[&str] = &[
    // ptxas has already chosen the induction variables, and a second opinion only adds to them.
    "-disable-lsr",
    // It has moved loads below barriers, and cross-lane moves into branches where their lanes are inactive.
    "-disable-machine-sink",
    // Each copy that it joins to a register with hundreds of definitions costs a walk over all of them.
    "-large-interval-freq-threshold=16",
];

const AMDGPU_OPTIONS: &[&str] = &[
    // A kernel's shared memory must end where the launch's dynamic share begins.
    "-disable-promote-alloca-to-lds",
    // ptxas left an array in memory because it is indexed. In registers, each access would compare every index.
    "-disable-promote-alloca-to-vector",
    // ptxas has already combined a warp's atomics where that pays. LLVM 19 does it before it has given the flow
    // of control a structure, when it can take a value that two arms of a divergent branch give for a uniform one.
    "-amdgpu-atomic-optimizer-strategy=None",
    // Otherwise LLVM 19 may spill scalars into a vector register whose inactive lanes are still in use.
    "-amdgpu-prealloc-sgpr-spill-vgprs",
];

/// Other compilers run `-O3`, with which the kernels that show their faults were made.
const PINNED_OPTIONS: &[&str] = &[
    // These passes repeat what ptxas and those above have done, and some take quadratic time.
    "-amdgpu-scalar-ir-passes=0",
    // It parts a loop's last test from its latch, and keeps conditions alive past the loop, each of which costs masks.
    "-instcombine-code-sinking=false",
    // Each value that these save computing again takes a register.
    "-enable-pre=false",
    "-enable-load-pre=false",
    // In a function of fewer blocks, CodeGenPrepare starts again after each change.
    "-cgpp-huge-func=100",
];

/// The lines of a function from which the pinned release is asked to hurry, and what it then leaves out.
const LARGE_FUNCTION: usize = 40_000;
const HURRIED_OPTIONS: &[&str] = &[
    "-amdgpu-disable-unclustered-high-rp-reschedule",
    "-amdgpu-disable-clustered-low-occupancy-reschedule",
    // In such a function it mostly makes values to spill.
    "-disable-machine-licm",
];

/// A workaround in the translator's library, and what the pinned release gets instead. LLVM spends a millisecond on
/// each clobber, looking for a register of that name. Without it, early releases of 19 would move a load out of a
/// loop past the statement.
const MEMORY_CLOBBER: &str = r#"asm sideeffect "", "~{memory}"()"#;
const NO_CLOBBER: &str = r#"asm sideeffect "", ""()"#;

pub(crate) const NEW_FLUSHING_ATTRIBUTE: &str = "denormal_fpenv(float: preservesign)";

/// From release 23, LLVM would keep 16-bit values in the halves of registers, and then gets `x << 16 | constant` wrong.
const AMDGPU_FEATURE: &str = "-real-true16";
const NVPTX_FEATURE: &str = "+ptx80";

/// How an LLVM wants its IR spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Dialect {
    /// As the translator writes it. LLVM 23 reads this too, but ignores its way of asking for denormals to be flushed.
    Llvm19,
    /// Earlier releases reject this.
    Llvm23,
}

impl Dialect {
    pub fn spell(self, llvm: &str) -> Cow<'_, str> {
        match self {
            Self::Llvm19 => llvm.into(),
            Self::Llvm23 => llvm.replace(FLUSHING_ATTRIBUTE, NEW_FLUSHING_ATTRIBUTE).into(),
        }
    }
}

impl Compiler {
    pub(crate) fn version(&self) -> Result<String, Error> {
        let said = match self.kind {
            Kind::Pinned | Kind::Library => self.run_worker("llvm", &["version"], ""),
            Kind::Comgr => self.run_worker("comgr", &["version"], ""),
            Kind::Clang => self.run(Command::new(&self.path).arg("--version"), ""),
        };
        Ok(String::from_utf8_lossy(&said?).lines().next().unwrap_or_default().into())
    }

    /// Gives a relocatable object, or text.
    pub(crate) fn invoke(&self, llvm: &str, emit: Emit) -> Result<Vec<u8>, Error> {
        let wants_text = emit == Emit::Assembly || !self.target.is_amd();
        match self.kind {
            Kind::Pinned | Kind::Library => self.through_library(llvm, wants_text),
            Kind::Comgr | Kind::Clang if !self.target.is_amd() => self.through_driver(llvm, wants_text, &[]),
            Kind::Comgr | Kind::Clang => {
                let optimised = self.through_driver(llvm, true, &["-emit-llvm"])?;
                let shielded = webs::cut(&shield::apply(&String::from_utf8_lossy(&optimised)));
                // -O3 leaves loops with several latches. The code generator joins them, and CodeGenPrepare would undo that.
                self.through_driver(
                    &shielded,
                    wants_text,
                    &["-Xclang", "-disable-llvm-passes", "-mllvm", "-disable-cgp"],
                )
            }
        }
    }

    fn feature(&self) -> &'static str {
        if self.target.is_amd() { AMDGPU_FEATURE } else { NVPTX_FEATURE }
    }

    fn codegen_options<'a>(&self, llvm: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let own = if self.target.is_amd() { AMDGPU_OPTIONS } else { &[] };
        // It would fill every register with the constants of all the routines in that loop.
        let no_hoisting = llvm.contains(DISPATCH_ATTRIBUTE).then_some("-disable-machine-licm");
        CODEGEN_OPTIONS.iter().chain(own).copied().chain(no_hoisting)
    }

    fn through_library(&self, llvm: &str, wants_text: bool) -> Result<Vec<u8>, Error> {
        let (target, is_pinned) = (self.target, self.kind == Kind::Pinned);
        let last_passes = if target.is_amd() { LAST_AMDGPU_PASSES } else { "globaldce" };
        let passes = format!("{FIRST_PASSES},function({}),{last_passes}", FUNCTION_PASSES.join(","));
        let interface = if is_pinned { format!("LLVM {PINNED_VERSION}") } else { "llvm".into() };
        let mut arguments = vec!["serve", target.triple(), target.name, self.feature(), &passes];
        arguments.extend(self.codegen_options(llvm));
        arguments.extend(if is_pinned { PINNED_OPTIONS } else { &[] });
        let is_large = |function: &str| function.lines().count() > LARGE_FUNCTION;
        arguments.extend(if is_pinned && llvm.split("\n}\n").any(is_large) { HURRIED_OPTIONS } else { &[] });
        let llvm: Cow<str> = if is_pinned && target.is_amd() {
            llvm.replace(MEMORY_CLOBBER, NO_CLOBBER).into()
        } else {
            llvm.into()
        };
        self.ask_worker(&interface, &arguments, &[request(wants_text).as_bytes(), b"\n", llvm.as_bytes()])
    }

    /// comgr has clang's driver inside, and takes its options.
    fn through_driver(&self, llvm: &str, wants_text: bool, extra: &[&str]) -> Result<Vec<u8>, Error> {
        let (target, mut options) = (self.target, [DRIVER_OPTIONS, extra].concat());
        options.extend(self.codegen_options(llvm).flat_map(|option| ["-mllvm", option]));
        options.extend(["-Xclang", "-target-feature", "-Xclang", self.feature()]);
        options.extend(target.is_amd().then_some("-mcode-object-version=5"));
        if self.kind == Kind::Comgr {
            let isa = format!("{}--{target}", target.triple());
            return self.run_worker("comgr", &[&[request(wants_text), &isa], &options[..]].concat(), llvm);
        }
        let mut clang = Command::new(&self.path);
        clang.args(["-xir", "-", "-o", "-", "-nogpulib", "-fno-crash-diagnostics"]).args(options);
        clang.arg(if wants_text { "-S" } else { "-c" }).arg(format!("--target={}", target.triple()));
        clang.arg(format!("{}={target}", if target.is_amd() { "-mcpu" } else { "-march" }));
        self.run(&clang, llvm)
    }
}

fn request(wants_text: bool) -> &'static str {
    if wants_text { "assembly" } else { "object" }
}
