use crate::{listings::stripped, support::*};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use redden_sass::{ReadOptions, read};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn white_space_does_not_matter(gaps in prop::collection::vec("[ \t]{1,3}|\r?\n", 1..8)) {
        let text = stripped(&CODE_ONLY).join(" ");
        // Quotes and parentheses close on the line where they open, so only what follows a semicolon may break.
        let gap = |word: &str, gap: &String| if word.ends_with(';') { gap.clone() } else { gap.replace(['\r', '\n'], " ") };
        let spaced: String = text.split(' ').zip(gaps.iter().cycle()).map(|(w, g)| w.to_owned() + &gap(w, g)).collect();
        prop_assert_eq!(operations(&module(spaced), BUSY), operations(&module(text), BUSY));
    }

    #[test]
    fn a_cut_listing_is_refused_or_says_what_it_lacks(cut in any::<Index>()) {
        let text = &FULL[..cut.index(FULL.len())];
        if failure(text).is_none() {
            let (cut, whole) = (module(text), module(&*FULL));
            prop_assert_eq!(cut.functions.len(), whole.functions.len());
            for (cut, whole) in cut.functions.iter().zip(&whole.functions) {
                prop_assert!(cut.shared_bytes == whole.shared_bytes || !cut.gaps.is_empty());
            }
            prop_assert_eq!(cut.symbols, whole.symbols);
        }
    }

    #[test]
    fn a_cut_cubin_is_refused(cut in any::<Index>()) {
        prop_assert!(read("in", &CUBIN[..cut.index(CUBIN.len())], &ReadOptions::default()).is_err());
    }

    #[test]
    fn damage_gives_a_module_or_a_located_error(edits in prop::collection::vec((any::<Index>(), any::<u8>()), 1..6)) {
        let damaged = |bytes: &[u8]| {
            let mut bytes = bytes.to_vec();
            edits.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
            bytes
        };
        let cubin = read("in", &damaged(&CUBIN), &ReadOptions::default()).err().map(|error| error.to_string());
        for message in [cubin, failure(damaged(FULL.as_bytes()))].into_iter().flatten() {
            prop_assert!(message.starts_with("in:"), "{}", message);
        }
    }
}
