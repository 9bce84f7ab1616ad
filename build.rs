fn main() {
    // `include_dir!` can't tell cargo about files that are added to the folder.
    println!("cargo::rerun-if-changed=skills");
}
