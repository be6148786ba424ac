//! Builds the keeper for the library to embed.

mod embed;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    embed::build_executable("keeper")
}
