//! Which provider does the libraries' work.

use std::str::FromStr;
use std::sync::LazyLock;

use redden_abi::{Result, Status};
use redden_runtime::library::Context;

const VARIABLE: &str = "REDDEN_LIBRARIES";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Rocm,
    Embedded,
}

impl FromStr for Provider {
    type Err = &'static str;

    fn from_str(name: &str) -> std::result::Result<Self, Self::Err> {
        match name {
            "rocm" => Ok(Self::Rocm),
            "embedded" => Ok(Self::Embedded),
            _ => Err("the providers are rocm and embedded"),
        }
    }
}

impl Provider {
    /// The user's choice, or else ROCm on an AMD GPU and the embedded one elsewhere.
    pub fn of(context: &Context) -> Result<Self> {
        static CHOSEN: LazyLock<Result<Option<Provider>>> = LazyLock::new(|| {
            redden_cache::variable(VARIABLE).map_err(|error| Status::NOT_INITIALIZED.because(error).refusal())
        });
        let device = context.device.properties();
        let is_radeon = device.is_hardware && device.target.is_some_and(|target| target.is_amd());
        Ok(CHOSEN.clone()?.unwrap_or(if is_radeon { Self::Rocm } else { Self::Embedded }))
    }
}
