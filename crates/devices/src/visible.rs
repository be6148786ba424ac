//! `CUDA_VISIBLE_DEVICES`: which devices a program sees, and in what order.

use std::sync::Arc;

use redden_device::Device;

/// Numbers, or the starts of UUIDs.
pub struct Visible(Option<Vec<String>>);

impl Visible {
    pub fn from_environment() -> Self {
        let list = std::env::var_os("CUDA_VISIBLE_DEVICES");
        Self(
            list.map(|list| list.to_string_lossy().split(',').map(|entry| entry.trim().to_owned()).collect()),
        )
    }

    /// Whether the list starts with something that can be no device, as `-1` and the empty list do.
    pub fn hides_all(&self) -> bool {
        let first = self.0.iter().flatten().next();
        first.is_some_and(|entry| entry.parse::<u32>().is_err() && !entry.starts_with("GPU-"))
    }

    /// Those that the list starts with.
    pub fn numbers(&self) -> Vec<u32> {
        self.0.iter().flatten().map_while(|entry| entry.parse().ok()).collect()
    }

    /// The list ends at its first entry that names no one device. If it names one twice, there are none.
    pub fn among(&self, all: Vec<Arc<dyn Device>>) -> Vec<Arc<dyn Device>> {
        let Some(entries) = &self.0 else { return all };
        let named = |entry: &String| {
            let mut matching = all.iter().filter(|device| {
                let properties = device.properties();
                entry.parse() == Ok(properties.number)
                    || entry.starts_with("GPU-") && properties.uuid_text().starts_with(entry)
            });
            matching.next().filter(|_| matching.next().is_none()).cloned()
        };
        let chosen: Vec<_> = entries.iter().map_while(named).collect();
        let is_repeated =
            |index: usize| chosen[..index].iter().any(|earlier| Arc::ptr_eq(earlier, &chosen[index]));
        if (0..chosen.len()).any(is_repeated) { Vec::new() } else { chosen }
    }
}
