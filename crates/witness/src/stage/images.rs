//! Scenes for textures and surfaces. The handles of one of each shape follow the inputs in memory.

use redden_sass::op::{Dimension, Level, Texel, TextureOp};
use redden_sass::{Reg, Src, Value};
use redden_services::host::descriptor::Shape;

use super::{INPUT_WORDS, RECORD, Scene, THREADS, name};

/// Four floats.
pub const TEXEL_BYTES: u32 = 16;

/// Each is both a texture, read at normalised coordinates with no filter, and, with texels of its own, a surface that
/// has a texel for each thread.
pub const IMAGES: [(Shape, [u32; 3]); 7] = [
    (Shape::Line, [512, 0, 0]),
    (Shape::LayeredLine, [32, 0, 16]),
    (Shape::Plane, [32, 16, 0]),
    (Shape::Plane, [32, 4, 4]),
    (Shape::Volume, [32, 4, 4]),
    (Shape::Cube, [8, 8, 6]),
    (Shape::LayeredCube, [8, 8, 12]),
];

/// The channels count upwards.
pub fn texels(size: [u32; 3]) -> Vec<u32> {
    Vec::from_iter(
        (0..4 * size.map(|side| side.max(1)).iter().product::<u32>()).map(|count| (count as f32).to_bits()),
    )
}

fn image_of(at: &Texel, is_surface: bool) -> usize {
    match (at.dimension, at.layer) {
        // To a texture instruction, an array of one dimension is a plane.
        (Dimension::D1, None) if is_surface => 0,
        (Dimension::D1, _) => 1,
        (Dimension::D2, None) => 2,
        (Dimension::D2, Some(_)) => 3,
        (Dimension::D3, _) => 4,
        (Dimension::Cube, None) => 5,
        (Dimension::Cube, Some(_)) => 6,
    }
}

impl Scene {
    /// Gives each register what the binder says that it is for. The rest keep the usual values.
    pub(super) fn visit_image(&mut self, op: &TextureOp) -> Option<()> {
        match *op {
            TextureOp::Sample { at, level, .. } => {
                self.point_at(&at)?;
                if let Level::Explicit(reg) = level {
                    self.set(reg, "MOV", "RZ")?;
                }
            }
            TextureOp::Gather { at, .. } => self.point_at(&at)?,
            TextureOp::Fetch { at, level, offsets, .. } => {
                self.own_texel(&at, image_of(&at, false), false)?;
                if let Level::Explicit(reg) = level {
                    self.set(reg, "LOP3.LUT", "R70, 0x1, RZ, 0xc0, !PT")?;
                }
                self.set(offsets, "LOP3.LUT", "R71, 0x1f1, RZ, 0xc0, !PT");
            }
            TextureOp::Dimensions { handle, level, .. } => {
                self.load_handle(handle, 4)?;
                self.set(level, "MOV", "RZ");
            }
            TextureOp::SurfaceLoad { at, .. } | TextureOp::SurfaceStore { at, .. } => {
                self.own_texel(&at, image_of(&at, true), true)?;
                // The whole texel is written before and read after, by forms that the test programs have.
                let shape = self.form.text.split('.').nth(3)?.split(' ').next()?;
                let (base, handle) = (name(at.coordinates[0]), self.form.text.rsplit(", ").nth(1)?);
                self.before
                    .push(format!("SUST.D.BA.{shape}.128.STRONG.SM.TRAP [{base}], R72, {handle}, 0x0"));
                self.before.push("MEMBAR.SC.GPU".into());
                self.after.push("MEMBAR.SC.GPU".into());
                self.after
                    .push(format!("SULD.D.BA.{shape}.128.STRONG.SM.TRAP R104, [{base}], {handle}, 0x0"));
                self.after.push(format!("STG.E.128 desc[UR4][R4.64+{RECORD}20], R104"));
            }
        }
        // Results go to these two pairs, or to four registers from the first.
        let results =
            self.form.text.split([' ', ',']).filter(|word| ["R8", "R48"].contains(word)).map(String::from);
        for (first, offset) in Vec::from_iter(results).into_iter().zip(["10", "30"]) {
            self.after.push(format!("STG.E.128 desc[UR4][R4.64+{RECORD}{offset}], {first}"));
        }
        Some(())
    }

    fn set(&mut self, reg: Reg, opcode: &str, sources: &str) -> Option<()> {
        (reg != Reg::Zero).then(|| self.before.push(format!("{opcode} {}, {sources}", name(reg))))
    }

    fn load_handle(&mut self, handle: Src, index: usize) -> Option<()> {
        let Value::Reg(reg @ Reg::U(_)) = handle.value else { return None };
        let offset = 4 * (THREADS * INPUT_WORDS + index);
        self.before.extend([
            "LDC.64 R88, c[0x0][0x210]".into(),
            format!("LDG.E R88, desc[UR4][R88.64+{offset:#x}]"),
        ]);
        self.set(reg, "R2UR", "R88")?;
        self.set(reg.plus(1), "UMOV", "URZ")
    }

    /// Somewhere inside a texel, and for a cube, on its last face but one.
    fn point_at(&mut self, at: &Texel) -> Option<()> {
        self.load_handle(at.handle, image_of(at, false))?;
        for (axis, &reg) in at.coordinates[..at.dimension.coordinates().into()].iter().enumerate() {
            self.before.push(format!("IMAD R88, R3, {:#x}, RZ", 0x0035_1b3d << axis | 1));
            self.before.push("LOP3.LUT R88, R88, 0x780000, RZ, 0xc0, !PT".into());
            match (at.dimension, axis) {
                (Dimension::Cube, 2) => self.set(reg, "MOV", "0x3f800000")?,
                _ => self.set(reg, "LOP3.LUT", "R88, 0x3f010000, RZ, 0xfc, !PT")?,
            }
        }
        at.layer.map_or(Some(()), |reg| self.set(reg, "LOP3.LUT", "R3, 0x1, RZ, 0xc0, !PT"))
    }

    /// Deals the bits of the thread's number out to the coordinates.
    fn own_texel(&mut self, at: &Texel, image: usize, is_surface: bool) -> Option<()> {
        self.load_handle(at.handle, image + usize::from(is_surface) * IMAGES.len())?;
        let registers = at.coordinates[..at.dimension.coordinates().into()].iter().chain(&at.layer);
        let (sides, mut shift) = (IMAGES[image].1.into_iter().filter(|&side| side > 0), 0);
        for (&reg, side) in registers.zip(sides) {
            self.before.push(format!("SHF.R.U32.HI R88, RZ, {shift:#x}, R3"));
            self.before.push(format!("LOP3.LUT R88, R88, {:#x}, RZ, 0xc0, !PT", side - 1));
            let scale = if is_surface && shift == 0 { TEXEL_BYTES.ilog2() } else { 0 };
            self.set(reg, "SHF.L.U32", &format!("R88, {scale:#x}, RZ"))?;
            shift += side.ilog2();
        }
        Some(())
    }
}
