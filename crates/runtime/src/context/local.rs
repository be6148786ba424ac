//! State that a higher layer keeps for each context.

use std::collections::BTreeMap;
use std::sync::Mutex;

use redden_abi::Handle;

use super::state::Context;
use crate::handles::lock;

/// One value for each context, made on first use. As contexts are, they are never freed.
pub struct PerContext<T: 'static>(Mutex<BTreeMap<Handle, &'static T>>);

impl<T: Default> PerContext<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn of(&self, context: &Context) -> &'static T {
        lock(&self.0).entry(context.handle).or_insert_with(|| Box::leak(Box::default()))
    }
}
