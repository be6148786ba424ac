//! The runtime is linked into this test as it is into a program, over the interpreter.

mod headers;
mod library_work;
mod manual;

use redden_software::{Interpreter, SoftwareDevice};

redden_runtime::open_devices_with!(|| Ok(vec![SoftwareDevice::open(Interpreter::new(None), None)]));
