//! What instructions reach beyond the registers.

use super::global::Port;
use super::local::Lds;
use super::setting::Setting;
use super::vector::Workspace;

/// What a wave can reach besides its own state.
pub struct Surroundings<'a> {
    pub lds: &'a mut Lds,
    pub port: &'a mut dyn Port,
    pub workspace: &'a mut Workspace,
    pub setting: Setting,
}
