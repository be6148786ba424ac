//! The options with which a program has PTX assembled or linked.

use redden_abi::kernels::JitOption;
use redden_abi::{Error, In, Out, Result};

/// Of the others, some ask for what redden has no use for, such as line tables, and the rest are hints.
#[derive(Default)]
pub struct JitOptions {
    /// For ptxas.
    pub flags: Vec<String>,
    /// Its address and size.
    error_log: Option<(u64, i32)>,
}

impl JitOptions {
    /// Empties the logs, since programs print them.
    pub fn read(count: u32, options: In<JitOption>, values: In<u64>) -> Result<Self> {
        let options =
            Vec::from_iter(options.all(count as usize)?.into_iter().zip(values.all(count as usize)?));
        let value = |wanted| options.iter().find(|&&(option, _)| option == wanted).map(|&(_, value)| value);
        let log = |buffer, size| Some((value(buffer)?, value(size)? as i32));
        let error_log = log(JitOption::ERROR_LOG_BUFFER, JitOption::ERROR_LOG_BUFFER_SIZE_BYTES);
        write(error_log, "");
        write(log(JitOption::INFO_LOG_BUFFER, JitOption::INFO_LOG_BUFFER_SIZE_BYTES), "");
        let registers = value(JitOption::MAX_REGISTERS).filter(|&most| most as u32 != 0);
        let flags = [
            registers.map(|most| format!("-maxrregcount={}", most as u32)),
            value(JitOption::OPTIMIZATION_LEVEL).map(|level| format!("-O{}", (level as u32).min(3))),
        ];
        Ok(Self { flags: flags.into_iter().flatten().collect(), error_log })
    }

    pub fn log(&self, error: &Error) {
        write(self.error_log, error.reason.as_deref().unwrap_or_default());
    }
}

fn write(log: Option<(u64, i32)>, text: &str) {
    if let Some((address, size)) = log {
        // SAFETY: the program promises that its buffers last as long as the call or the link that it gave them to.
        _ = unsafe { Out::<u8>::at(address) }.set_text(size, text);
    }
}
