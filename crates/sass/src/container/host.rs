//! Finds the fatbins in executables, libraries, objects and archives.

use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, elf::FileHeader64};

/// The section that holds a host ELF file's fatbins, if it has one.
pub fn in_elf(bytes: &[u8]) -> Result<Vec<&[u8]>, String> {
    let find = || -> object::Result<_> {
        let sections = FileHeader64::<LittleEndian>::parse(bytes)?.sections(LittleEndian, bytes)?;
        // Code that awaits device linking is in the second, and stays there after linking.
        let found =
            [&b".nv_fatbin"[..], b"__nv_relfatbin"].map(|name| sections.section_by_name(LittleEndian, name));
        found.into_iter().flatten().take(1).map(|(_, section)| section.data(LittleEndian, bytes)).collect()
    };
    find()
        .map_err(|error| format!("is a cut or corrupt ELF file, or not a 64-bit little-endian one: {error}"))
}

pub fn in_archive(bytes: &[u8]) -> Result<Vec<&[u8]>, String> {
    let corrupt = |error| format!("is a cut or corrupt archive: {error}");
    let archive = ArchiveFile::parse(bytes).map_err(corrupt)?;
    if archive.is_thin() {
        return Err("is a thin archive, which only names its members; give those files instead".into());
    }
    let mut found = Vec::new();
    for member in archive.members() {
        let member = member.map_err(corrupt)?;
        let contents = member.data(bytes).map_err(corrupt)?;
        if contents.starts_with(super::ELF_MAGIC) {
            let name = String::from_utf8_lossy(member.name());
            found.extend(in_elf(contents).map_err(|message| format!("member {name} {message}"))?);
        }
    }
    Ok(found)
}
