fn main() {
    // The scenarios and the workbench are embedded, and Cargo cannot see that by itself.
    println!("cargo::rerun-if-changed=scenarios");
    println!("cargo::rerun-if-changed=src/serve/web");
}
