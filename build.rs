fn main() {
    // The scenarios are embedded, and Cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=scenarios");
}
