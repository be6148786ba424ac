//! Changes as `git apply` and `patch -p1` read them.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

/// `old` is the earlier name and text, unless the file is new.
pub fn of_file(old: Option<(&Path, &[u8])>, name: &Path, text: &[u8]) -> Result<Vec<u8>> {
    let (from, before) = old.unwrap_or((name, b""));
    let (from, to, mut patch) = (from.display(), name.display(), Vec::new());
    writeln!(patch, "diff --git a/{from} b/{to}")?;
    match old {
        None => writeln!(patch, "new file mode 100644")?,
        Some((path, _)) if path != name => writeln!(patch, "rename from {from}\nrename to {to}")?,
        Some(_) => {}
    }
    if before != text {
        let source = if old.is_some() { format!("a/{from}") } else { "/dev/null".into() };
        writeln!(patch, "--- {source}\n+++ b/{to}")?;
        // After that long it settles for a longer patch.
        let diff = similar::TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(before, text);
        diff.unified_diff().iter_hunks().try_for_each(|hunk| hunk.to_writer(&mut patch))?;
    }
    Ok(patch)
}

/// Each link is its name and its target.
pub fn of_link(old: [&Path; 2], new: [&Path; 2]) -> Vec<u8> {
    const END: &str = "\\ No newline at end of file";
    let ([from, before], [to, after]) = (old.map(Path::display), new.map(Path::display));
    let removed =
        format!("diff --git a/{from} b/{from}\ndeleted file mode 120000\n--- a/{from}\n+++ /dev/null\n");
    let added = format!("diff --git a/{to} b/{to}\nnew file mode 120000\n--- /dev/null\n+++ b/{to}\n");
    format!("{removed}@@ -1 +0,0 @@\n-{before}\n{END}\n{added}@@ -0,0 +1 @@\n+{after}\n{END}\n").into()
}
