//! LLVM's C interface: parse, run the chosen passes, generate code. The types are those of `llvm-c/*.h`.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr::{null, null_mut};

use crate::library::{Library, text};
use crate::{Emit, Result};

type Handle = *mut c_void;
type Failed = c_int;

const CODEGEN_LEVEL_AGGRESSIVE: c_int = 3;
const RELOC_PIC: c_int = 2;
const CODE_MODEL_DEFAULT: c_int = 0;
const ASSEMBLY_FILE: c_int = 0;
const OBJECT_FILE: c_int = 1;
const RETURN_STATUS_ACTION: c_int = 2;
const SEVERITY_ERROR: c_int = 0;

pub fn version(llvm: &Library) -> Result<String> {
    let [mut major, mut minor, mut patch]: [c_uint; 3] = [0; 3];
    // SAFETY: the types are the header's.
    unsafe { call!(llvm, LLVMGetVersion(&raw mut major, &raw mut minor, &raw mut patch)) };
    Ok(format!("LLVM {major}.{minor}.{patch}"))
}

pub struct Compiler<'a> {
    llvm: &'a Library,
    machine: Handle,
    passes: &'a CStr,
    is_amdgpu: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(llvm: &'a Library, settings: &'a [CString]) -> Result<Self> {
        let [triple, cpu, features, passes, options @ ..] = settings else {
            return Err("too few arguments".into());
        };
        initialise(llvm, triple, options)?;
        Ok(Self {
            llvm,
            machine: target_machine(llvm, triple, cpu, features)?,
            passes,
            is_amdgpu: is_amdgpu(triple),
        })
    }

    /// After an error the process ends, so only success frees what was made.
    pub fn compile(&self, ir: &[u8], emit: Emit) -> Result<Vec<u8>> {
        let &Self { llvm, machine, .. } = self;
        let mut module = parse(llvm, ir, machine)?;
        let (mut message, mut output): (*const c_char, Handle) = (null(), null_mut());
        // SAFETY: the types are the header's, and no handle is used once it is disposed of.
        unsafe {
            let defaults = call!(llvm, LLVMCreatePassBuilderOptions() -> Handle);
            let error = call!(llvm, LLVMRunPasses(module, self.passes.as_ptr(), machine, defaults) -> Handle);
            if !error.is_null() {
                return Err(text(call!(llvm, LLVMGetErrorMessage(error) -> *const c_char)).into());
            }
            call!(llvm, LLVMDisposePassBuilderOptions(defaults));
            if self.is_amdgpu {
                let printed = call!(llvm, LLVMPrintModuleToString(module) -> *const c_char);
                let optimised = text(printed);
                call!(llvm, LLVMDisposeMessage(printed));
                let shielded = crate::webs::cut(&crate::shield::apply(&optimised));
                if shielded != optimised {
                    dispose(
                        llvm,
                        std::mem::replace(&mut module, parse(llvm, shielded.as_bytes(), machine)?),
                    )?;
                }
            }
            let kind = if emit == Emit::Assembly { ASSEMBLY_FILE } else { OBJECT_FILE };
            call!(llvm, LLVMSetTargetMachineAsmVerbosity(machine, c_int::from(emit == Emit::Assembly)));
            let (to_message, to_output) = (&raw mut message, &raw mut output);
            let failed = call!(llvm, LLVMTargetMachineEmitToMemoryBuffer(machine, module, kind, to_message, to_output) -> Failed);
            check(failed, message)?;
            let start = call!(llvm, LLVMGetBufferStart(output) -> *const u8);
            let bytes =
                std::slice::from_raw_parts(start, call!(llvm, LLVMGetBufferSize(output) -> usize)).to_vec();
            call!(llvm, LLVMDisposeMemoryBuffer(output));
            dispose(llvm, module)?;
            Ok(bytes)
        }
    }
}

/// # Safety
/// `module` came from [`parse`], and is not used again.
unsafe fn dispose(llvm: &Library, module: Handle) -> Result<()> {
    // SAFETY: the types are the header's, and each module has a context of its own.
    unsafe { call!(llvm, LLVMContextDispose(call!(llvm, LLVMGetModuleContext(module) -> Handle))) };
    Ok(())
}

/// # Safety
/// `message` is null or a C string.
unsafe fn check(failed: Failed, message: *const c_char) -> Result<()> {
    // SAFETY: the caller vouches for it.
    if failed == 0 { Ok(()) } else { Err(unsafe { text(message) }.into()) }
}

fn is_amdgpu(triple: &CStr) -> bool {
    triple.to_bytes().starts_with(b"amdgcn")
}

fn initialise(llvm: &Library, triple: &CStr, options: &[CString]) -> Result<()> {
    // AMDGPU parses inline assembly; NVPTX passes it on, and has no parser.
    let (back_end, parser) = if is_amdgpu(triple) { ("AMDGPU", Some("AsmParser")) } else { ("NVPTX", None) };
    for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"].into_iter().chain(parser) {
        // SAFETY: these take and give nothing.
        unsafe { llvm.function::<unsafe extern "C" fn()>(&format!("LLVMInitialize{back_end}{part}"))?() };
    }
    let words =
        Vec::from_iter([c"LLVM".as_ptr()].into_iter().chain(options.iter().map(|word| word.as_ptr())));
    // SAFETY: the types are the header's. This function keeps quiet about an option that it does not know, but
    // then the qualifying kernels that need it fail.
    unsafe { call!(llvm, LLVMParseCommandLineOptions(words.len() as c_int, words.as_ptr(), c"".as_ptr())) };
    Ok(())
}

fn target_machine(llvm: &Library, triple: &CStr, cpu: &CStr, features: &CStr) -> Result<Handle> {
    let (mut target, mut message): (Handle, *const c_char) = (null_mut(), null());
    let (triple, cpu, features) = (triple.as_ptr(), cpu.as_ptr(), features.as_ptr());
    // SAFETY: the types are the header's.
    unsafe {
        let failed =
            call!(llvm, LLVMGetTargetFromTriple(triple, &raw mut target, &raw mut message) -> Failed);
        check(failed, message)?;
        let (level, relocation, model) = (CODEGEN_LEVEL_AGGRESSIVE, RELOC_PIC, CODE_MODEL_DEFAULT);
        Ok(
            call!(llvm, LLVMCreateTargetMachine(target, triple, cpu, features, level, relocation, model) -> Handle),
        )
    }
}

fn parse(llvm: &Library, ir: &[u8], machine: Handle) -> Result<Handle> {
    let (mut module, mut message): (Handle, *const c_char) = (null_mut(), null());
    // SAFETY: the types are the header's. The library outlives every call that can reach the handler.
    unsafe {
        let context = call!(llvm, LLVMContextCreate() -> Handle);
        let handler: extern "C" fn(Handle, &Library) = stop_at_error;
        call!(llvm, LLVMContextSetDiagnosticHandler(context, handler, llvm));
        let name = c"redden.ll".as_ptr();
        let buffer =
            call!(llvm, LLVMCreateMemoryBufferWithMemoryRangeCopy(ir.as_ptr(), ir.len(), name) -> Handle);
        let failed =
            call!(llvm, LLVMParseIRInContext(context, buffer, &raw mut module, &raw mut message) -> Failed);
        check(failed, message)?;
        let layout = call!(llvm, LLVMCreateTargetDataLayout(machine) -> Handle);
        call!(llvm, LLVMSetModuleDataLayout(module, layout));
        call!(llvm, LLVMDisposeTargetData(layout));
        let failed = call!(llvm, LLVMVerifyModule(module, RETURN_STATUS_ACTION, &raw mut message) -> Failed);
        check(failed, message)?;
    }
    Ok(module)
}

/// After some errors, such as running out of registers, the back end would go on and write wrong code.
extern "C" fn stop_at_error(diagnostic: Handle, llvm: &Library) {
    // SAFETY: the types are the header's, and LLVM has just handed over the diagnostic.
    let examine = || unsafe {
        let is_error = call!(llvm, LLVMGetDiagInfoSeverity(diagnostic) -> c_int) == SEVERITY_ERROR;
        check(is_error.into(), call!(llvm, LLVMGetDiagInfoDescription(diagnostic) -> *const c_char))
    };
    if let Err(error) = examine() {
        eprintln!("error: {error}");
        std::process::exit(1);
    }
}
