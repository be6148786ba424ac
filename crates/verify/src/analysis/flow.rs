//! Two dataflow problems over the same links: what each input is used as (backwards), and which float
//! formats each store may hold (forwards).

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use redden_sass::op::{ControlOp, IntegerOp};
use redden_sass::{ConstRef, Op, PredSrc, Reg, Value};

use super::Roles;
use super::graph::Graph;
use redden_sass::effects::{Effects, Link, Place};

/// The roles of each word of the widest access.
pub type Words = [Roles; 8];

#[derive(Default)]
pub struct Flow {
    /// By site: what the words that it reads from global memory are used as.
    pub loaded: HashMap<usize, Words>,
    /// By site: the formats that the words it writes to global memory may have.
    pub stored: HashMap<usize, Words>,
    /// By site: the registers into which it computes floats.
    pub floats: HashMap<usize, Vec<(Reg, Roles)>>,
    /// By site: what its results are used as.
    pub uses: Vec<Roles>,
    /// By bank and offset: what each constant word that is read is used as.
    pub constants: BTreeMap<(u8, u32), Roles>,
    /// The same for reads with a computed index, by the offset that they start from.
    pub indexed_constants: BTreeMap<(u8, u32), Roles>,
}

const UNIFORM: usize = 256;
const STACK: usize = UNIFORM + 96;
const SCRATCH: usize = STACK + 127;

/// The roles of every place that values pass through.
type State = [Roles; SCRATCH + 1];
const EMPTY: State = [Roles::NONE; SCRATCH + 1];

fn slot(place: Place) -> Option<usize> {
    match place {
        Place::Register(Reg::R(index)) => Some(index.into()),
        Place::Register(Reg::U(index)) => Some(UNIFORM + usize::from(index) % (STACK - UNIFORM)),
        Place::Stack(word) => Some(STACK + word.rem_euclid((SCRATCH - STACK) as i32) as usize),
        Place::Scratch => Some(SCRATCH),
        Place::Register(Reg::Zero) | Place::Constant(_) | Place::Global(_) => None,
    }
}

/// What a source is used as, given what the result is used as.
fn demanded(link: Link, result: Roles) -> Roles {
    let index = Roles::INDEX.only_if(result.any(Roles::POINTER_LOW));
    match link {
        Link::Copy => result,
        Link::Bits => result | Roles::INTEGER,
        Link::Addend => result.without(Roles::FLOAT) | index | Roles::INTEGER,
        Link::Operand => {
            let upper = Roles::UPPER.only_if(result.any(Roles::UPPER | Roles::POINTER_HIGH));
            result & (Roles::INDEX | Roles::COMPARED) | index | upper | Roles::INTEGER
        }
    }
}

fn merge(into: &mut State, from: &State) -> bool {
    let before = *into;
    into.iter_mut().zip(from).for_each(|(into, &from)| *into |= from);
    before != *into
}

struct Solver<'a> {
    graph: &'a Graph,
    effects: Vec<Effects>,
    blocks: Vec<Range<usize>>,
    flow: Flow,
}

impl Flow {
    pub fn new(graph: &Graph) -> Self {
        let mut leaders = BTreeSet::from([0, graph.instructions.len()]);
        for (site, next) in graph.successors.iter().enumerate() {
            if *next != [site + 1] {
                leaders.extend(next.iter().chain([&(site + 1)]));
            }
        }
        leaders.extend(&graph.continuations);
        let blocks = leaders.iter().zip(leaders.iter().skip(1)).map(|(&start, &end)| start..end).collect();
        let mut solver = Solver { graph, effects: effects(graph), blocks, flow: Self::default() };
        solver.flow.uses = vec![Roles::NONE; graph.instructions.len()];
        for (site, effects) in solver.effects.iter().enumerate() {
            for &(place, roles) in &effects.results {
                if let (Place::Register(reg), true) = (place, roles.any(Roles::FLOAT)) {
                    solver.flow.floats.entry(site).or_default().push((reg, roles));
                }
            }
        }
        solver.backwards();
        solver.forwards();
        solver.flow
    }
}

/// Every instruction's effects. Unoptimised code indexes its parameters by a register that was just set,
/// and that is resolved here.
fn effects(graph: &Graph) -> Vec<Effects> {
    let mut known = HashMap::<Reg, i32>::new();
    let mut all = Vec::with_capacity(graph.instructions.len());
    for instruction in &graph.instructions {
        let mut effects = Effects::of(&instruction.op);
        for (from, ..) in &mut effects.links {
            if let Place::Constant(at @ ConstRef { bank: 0, .. }) = from
                && let Some(index) = known.get(&at.index)
            {
                (at.index, at.offset) = (Reg::Zero, at.offset.wrapping_add(*index));
            }
        }
        let constant = match instruction.op {
            Op::Integer(IntegerOp::Move { dst, src, .. }) => match src.value {
                Value::Imm(bits) => Some((dst, bits as i32)),
                Value::Reg(reg) => known.get(&reg).map(|&value| (dst, value)),
                Value::Const(_) | Value::Address(..) => None,
            },
            _ => None,
        };
        for (place, _) in &effects.results {
            if let Place::Register(reg) = place {
                known.remove(reg);
            }
        }
        known.extend(constant);
        all.push(effects);
    }
    all
}

impl Solver<'_> {
    fn next_blocks(&self, block: usize) -> impl Iterator<Item = usize> {
        let next = &self.graph.successors[self.blocks[block].end - 1];
        next.iter().map(|&site| self.block_of(site))
    }

    fn block_of(&self, site: usize) -> usize {
        self.blocks.partition_point(|block| block.end <= site)
    }

    /// Forgets the places that an instruction is sure to overwrite.
    fn kill(&self, site: usize, state: &mut State) {
        if self.graph.instructions[site].guard == PredSrc::TRUE {
            let written = self.effects[site].results.iter().filter_map(|&(place, _)| slot(place));
            written.filter(|&slot| slot != SCRATCH).for_each(|slot| state[slot] = Roles::NONE);
        }
    }

    fn backwards(&mut self) {
        let mut earlier = vec![Vec::new(); self.blocks.len()];
        for block in 0..self.blocks.len() {
            self.next_blocks(block).for_each(|next| earlier[next].push(block));
        }
        let mut at_end = vec![EMPTY; self.blocks.len()];
        let mut pending: BTreeSet<_> =
            (0..self.blocks.len()).filter(|&block| self.graph.reachable[self.blocks[block].start]).collect();
        let mut demands = Vec::new();
        while let Some(block) = pending.pop_last() {
            let mut state = at_end[block];
            for site in self.blocks[block].clone().rev() {
                let Effects { links, uses, results } = &self.effects[site];
                let result = |place| slot(place).map_or(Roles::NONE, |slot| state[slot]);
                demands.extend(links.iter().map(|&(from, to, link)| (from, demanded(link, result(to)))));
                results.iter().for_each(|&(place, _)| self.flow.uses[site] |= result(place));
                demands.extend(uses);
                self.kill(site, &mut state);
                demands.drain(..).for_each(|(place, roles)| self.demand(site, place, roles, &mut state));
            }
            pending.extend(earlier[block].iter().filter(|&&before| merge(&mut at_end[before], &state)));
        }
    }

    fn demand(&mut self, site: usize, place: Place, roles: Roles, state: &mut State) {
        match place {
            Place::Constant(ConstRef { bank, index, offset }) => {
                let Flow { constants, indexed_constants, .. } = &mut self.flow;
                let table = if index == Reg::Zero { constants } else { indexed_constants };
                *table.entry((bank, offset as u32 & !3)).or_default() |= roles;
            }
            Place::Global(word) => self.flow.loaded.entry(site).or_default()[usize::from(word)] |= roles,
            // One pointer kept there would make a pointer of everything else.
            Place::Scratch => state[SCRATCH] |= roles.without(Roles::POINTER | Roles::IMAGE),
            Place::Register(_) | Place::Stack(_) => {
                slot(place).into_iter().for_each(|slot| state[slot] |= roles)
            }
        }
    }

    fn forwards(&mut self) {
        let mut at_start = vec![EMPTY; self.blocks.len()];
        let mut returned = EMPTY;
        let mut pending: BTreeSet<_> = (0..self.blocks.len()).collect();
        let mut results = Vec::new();
        while let Some(block) = pending.pop_first() {
            let mut state = at_start[block];
            for site in self.blocks[block].clone() {
                // What was stored anywhere may come back through any load.
                let held = |place| match place {
                    Place::Global(_) | Place::Stack(_) => state[SCRATCH],
                    _ => slot(place).map_or(Roles::NONE, |slot| state[slot]),
                };
                results.extend(self.effects[site].links.iter().map(|&(from, to, _)| (to, held(from))));
                results.extend(&self.effects[site].results);
                self.kill(site, &mut state);
                for (place, formats) in results.drain(..) {
                    if let Place::Global(word) = place {
                        self.flow.stored.entry(site).or_default()[usize::from(word)] |= formats;
                    }
                    match place {
                        Place::Register(_) => slot(place).into_iter().for_each(|slot| state[slot] |= formats),
                        _ => state[SCRATCH] |= formats,
                    }
                }
            }
            let mut next: Vec<_> = self.next_blocks(block).collect();
            let last = &self.graph.instructions[self.blocks[block].end - 1];
            if matches!(last.op, Op::Control(ControlOp::Return { .. })) && merge(&mut returned, &state) {
                next.extend(self.graph.continuations.iter().map(|&site| self.block_of(site)));
                state = returned;
            }
            pending.extend(next.into_iter().filter(|&next| merge(&mut at_start[next], &state)));
        }
    }
}
