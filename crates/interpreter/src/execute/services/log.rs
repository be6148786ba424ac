//! `vprintf` and `__assertfail`, which leave records for the host to print.

use crate::error::{LaneFault, Outcome};
use crate::execute::Executor;
use redden_sass::op::Space;
use redden_services::format::{Amount, Argument, Piece, pieces};
use redden_services::{Fault, block, log};

#[derive(Default)]
struct Items(Vec<u8>);

impl Items {
    fn number(&mut self, number: u64) {
        self.0.extend(number.to_le_bytes());
    }

    fn text(&mut self, text: &[u8]) {
        self.0.extend(text);
        self.0.resize((self.0.len() + 1).next_multiple_of(8), 0);
    }
}

impl Executor<'_, '_> {
    /// Gives the number of arguments.
    pub(super) fn printf(&mut self, lane: usize, format: u64, mut arguments: u64) -> Outcome<u32> {
        if format == 0 {
            return Ok(u32::MAX);
        }
        let format = self.text(lane, format, u32::MAX)?;
        let (mut items, mut count) = (Items::default(), 0);
        items.text(&format);
        let mut take = |this: &mut Self, size: u32| -> Outcome<u64> {
            let address = arguments.wrapping_add(arguments.wrapping_neg() % u64::from(size));
            (arguments, count) = (address.wrapping_add(size.into()), count + 1);
            Ok(this.load(lane, Space::Generic, address, size)? as u64)
        };
        for piece in pieces(&format) {
            let Piece::Conversion(conversion) = piece else { continue };
            let mut precision = u32::MAX;
            for amount in [conversion.width, conversion.precision] {
                precision = match amount {
                    Amount::Absent => u32::MAX,
                    Amount::Given(number) => number,
                    Amount::Star => take(self, 4).inspect(|&number| items.number(number))? as u32,
                };
            }
            match conversion.argument() {
                None => {}
                Some(Argument::Word) => items.number(take(self, 4)?),
                Some(Argument::Long | Argument::Double | Argument::Pointer) => items.number(take(self, 8)?),
                Some(Argument::Text) => match take(self, 8)? {
                    0 => items.text(if precision < 6 { b"" } else { b"(null)" }),
                    address => items.text(&self.text(lane, address, precision)?),
                },
            }
        }
        self.append(lane, log::PRINTF, &items)?;
        Ok(count)
    }

    /// `texts` are the addresses of the condition, the file and the function.
    pub(super) fn assertion(&mut self, lane: usize, line: u32, texts: [u64; 3]) -> Outcome {
        self.raise(lane, Fault::Assertion)?;
        let (thread, [width, height, _]) = (self.thread(lane), self.kernel.launch.block);
        let thread = [thread % width, thread / width % height, thread / width / height];
        let mut items = Items::default();
        for number in [line].into_iter().chain(self.block).chain(thread) {
            items.number(number.into());
        }
        for address in texts {
            items.text(&self.text(lane, address, if address == 0 { 0 } else { u32::MAX })?);
        }
        self.append(lane, log::ASSERT, &items)
    }

    fn text(&mut self, lane: usize, address: u64, most: u32) -> Outcome<Vec<u8>> {
        let mut text = Vec::new();
        for offset in 0..most {
            match self.load(lane, Space::Generic, address.wrapping_add(offset.into()), 1)? {
                0 => break,
                byte => text.push(byte as u8),
            }
        }
        Ok(text)
    }

    fn append(&mut self, lane: usize, kind: u32, items: &Items) -> Outcome {
        self.ring_bell(lane)?;
        let size = log::HEADER_BYTES + items.0.len() as u64;
        let start = self.add_to_field(lane, block::LOG_USED, size)?;
        if start.saturating_add(size) > self.field(lane, block::LOG_CAPACITY)? {
            return Ok(());
        }
        let address = self.field(lane, block::LOG_ADDRESS)?.wrapping_add(start);
        let (record, memory) = ([&size.to_le_bytes(), &items.0[..]].concat(), &mut self.host.accessor);
        let written = memory
            .write(address, &record)
            .and_then(|()| memory.store(address.wrapping_add(4), 4, kind.into()));
        written.map_err(|error| LaneFault::new(lane, error))
    }
}
