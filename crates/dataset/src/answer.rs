//! Finds the AMD assembly in a cell, among whatever a model or a compiler put around it.

use std::borrow::Cow;
use std::ops::Range;

const MOST_BYTES: usize = 64 << 20;
const BUNDLE_START: &str = "__CLANG_OFFLOAD_BUNDLE____START__";
const BUNDLE_END: &str = "__CLANG_OFFLOAD_BUNDLE____END__";

fn is_for_amd(text: &str) -> bool {
    text.contains("s_endpgm") || text.contains(".amdhsa_kernel")
}

fn is_for_x86(text: &str) -> bool {
    ["%rsp", "%rbp", "%rip", "%rax", "%eax", "%rdi", ".intel_syntax", "x86_64"]
        .iter()
        .any(|mark| text.contains(mark))
}

/// The stretches between lines that `opens` and `closes` pick. One that is never closed runs to the end.
fn blocks(text: &str, opens: impl Fn(&str) -> bool, closes: impl Fn(&str) -> bool) -> Vec<Range<usize>> {
    let (mut blocks, mut start, mut at) = (Vec::new(), None, 0);
    for line in text.split_inclusive('\n') {
        match start {
            None if opens(line) => start = Some(at + line.len()),
            Some(first) if closes(line) => {
                blocks.push(first..at);
                start = None;
            }
            _ => {}
        }
        at += line.len();
    }
    blocks.extend(start.map(|first| first..at));
    blocks
}

/// The assembly, on the lines that it has in the cell.
///
/// A model may quote the SASS or think aloud in earlier code blocks, so the last that has a kernel descriptor and its
/// metadata is the answer. If none has both, all are assembled together.
pub fn assembly(cell: &str) -> Result<Cow<'_, str>, String> {
    if cell.trim().is_empty() {
        return Err("it is empty".into());
    } else if cell.len() > MOST_BYTES {
        return Err(format!("it is larger than the limit of {} MiB", MOST_BYTES >> 20));
    } else if is_for_x86(cell) && !is_for_amd(cell) {
        return Err("it is x86 host assembly, not RDNA3".into());
    }
    let is_fence = |line: &str| line.trim_start().starts_with("```");
    let mut found = blocks(cell, is_fence, is_fence);
    found.extend(blocks(cell, |line| line.contains(BUNDLE_START), |line| line.contains(BUNDLE_END)));
    let is_whole = |block: &Range<usize>| {
        [".amdhsa_kernel", ".amdgpu_metadata"].iter().all(|directive| cell[block.clone()].contains(directive))
    };
    let thought = cell.rfind("</think>").map(|at| at + "</think>".len());
    let after_thought =
        found.into_iter().rfind(|block| is_whole(block) && block.start >= thought.unwrap_or(0));
    Ok(match after_thought.or(thought.map(|start| start..cell.len())) {
        Some(block) => ("\n".repeat(cell[..block.start].matches('\n').count()) + &cell[block]).into(),
        None => cell.into(),
    })
}

#[cfg(test)]
mod tests {
    use super::assembly;

    const WHOLE: &str = "s_endpgm\n.amdhsa_kernel k\n.amdgpu_metadata\n";

    #[test]
    fn the_last_whole_block_is_the_answer_and_keeps_its_line_numbers() {
        let cell =
            format!("First:\n```\ndraft {WHOLE}```\n```asm\n{WHOLE}```\nBuild it:\n```sh\nclang k.s\n```");
        assert_eq!(assembly(&cell).unwrap(), "\n".repeat(7) + WHOLE);
        assert_eq!(
            assembly(&format!("<think>\n```\n{WHOLE}```\n</think>nop")).unwrap(),
            "\n".repeat(6) + "nop"
        );
    }

    #[test]
    fn device_code_is_taken_from_a_bundle_and_host_code_alone_is_named() {
        let part = |name, text| {
            format!(
                "# __CLANG_OFFLOAD_BUNDLE____START__ {name}\n{text}# __CLANG_OFFLOAD_BUNDLE____END__ {name}\n"
            )
        };
        let host = part("host-x86_64-unknown-linux-gnu-", "pushq %rbp\n");
        let bundle = part("hip-amdgcn-amd-amdhsa--gfx1100", WHOLE) + &host;
        assert_eq!(assembly(&bundle).unwrap(), format!("\n{WHOLE}"));
        assert_eq!(assembly(&host).unwrap_err(), "it is x86 host assembly, not RDNA3");
    }
}
