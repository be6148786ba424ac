//! One kernel at a time through the translator, by way of the cache.

use crate::{Error, Image, Result, Settings};

pub struct Translator {
    target: String,
}

impl Translator {
    pub fn new(target: &str, _settings: &Settings) -> Result<Self> {
        Ok(Self { target: target.into() })
    }

    pub fn target(&self) -> &str {
        &self.target
    }

    pub fn translate(&self, image: &Image, kernel: &str) -> Result<Vec<u8>> {
        image.digest();
        Err(Error::Refused(format!("cannot translate {kernel}: the translator is not connected yet")))
    }
}
