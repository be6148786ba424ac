//! Telling the routines that ptxas supplies from a program's own functions, by their names.

use crate::{Code, FunctionId, Label, Module, Subroutine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RoutineKind {
    User,
    /// The input does not name it.
    Unnamed,
    /// The slow paths of the operations that round to nearest and keep denormals.
    Divide,
    Reciprocal,
    Sqrt,
    /// Any other of ptxas's.
    Library,
}

impl RoutineKind {
    fn of(name: &str) -> Self {
        let Some((_, routine)) =
            name.split_once("__cuda_").filter(|(front, _)| front.is_empty() || front.ends_with('$'))
        else {
            return if name.is_empty() { Self::Unnamed } else { Self::User };
        };
        // Each file of a linked program may bring its own copy, with a number added.
        match routine.split_once("__").map_or(routine, |(name, _)| name) {
            "sm3x_div_rn_noftz_f32_slowpath" | "sm20_div_rn_f64_full" => Self::Divide,
            "sm20_rcp_rn_f32_slowpath" | "sm20_dblrcp_rn_slowpath_v3" => Self::Reciprocal,
            "sm20_sqrt_rn_f32_slowpath" | "sm20_dsqrt_rn_f64_mediumpath_v1" => Self::Sqrt,
            _ => Self::Library,
        }
    }

    pub fn is_library(self) -> bool {
        !matches!(self, Self::User | Self::Unnamed)
    }
}

impl Subroutine {
    pub fn kind(&self) -> RoutineKind {
        RoutineKind::of(&self.name)
    }
}

impl Module {
    /// What the code at `label` is part of.
    pub fn routine_at(&self, id: FunctionId, label: Label) -> RoutineKind {
        let within = self.code(id).ok().and_then(|code| code.subroutine_at(label));
        within.map_or_else(|| RoutineKind::of(&self.function(id).name), Subroutine::kind)
    }
}

impl Code {
    fn subroutine_at(&self, label: Label) -> Option<&Subroutine> {
        self.subroutines[..self.subroutines.partition_point(|subroutine| subroutine.entry <= label)].last()
    }
}
