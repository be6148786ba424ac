//! The runtime leaves threads and exit handlers behind, so `dlclose` must not unload it.

fn main() {
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
}
