fn main() {
    mcpgen::build::Builder::new().input("specs/library.yaml").client(true).compile();
}
