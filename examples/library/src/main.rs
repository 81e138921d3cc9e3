//! An MCP server for `specs/library.yaml` that wraps one tool and adds one.
//!
//! Without those two, this file would be one line: `mcpgen::main!();`

use library::{AddBook, Client, ListBooks, RemoveBook, State};
use mcpgen::runtime::{Builder, CallError, CustomTool, ToolResult};
use mcpgen::typed::{Context, Value, json};

mcpgen::main!(customize);

fn customize(runtime: Builder) -> Builder {
    let schema = json!({ "type": "object", "properties": {} });
    let tool = CustomTool::new("remove_lost_books", "Remove every book that is lost.", schema);
    runtime.typed_handler(add_book).typed_tool(tool, remove_lost_books)
}

/// Tidies the title, and leaves the rest to the tool.
async fn add_book(mut book: AddBook, context: Context) -> Result<ToolResult, CallError> {
    book.title = book.title.trim().to_owned();
    context.forward(book).await
}

async fn remove_lost_books(_: Value, context: Context) -> Result<ToolResult, CallError> {
    let client = Client(context.client().clone());
    let mut lost = Vec::new();
    let mut pages = client.pages(ListBooks::default());
    while let Some(books) = pages.next_page().await? {
        let books = books.into_iter().filter(|book| book.state == Some(State::Lost));
        lost.extend(books.filter_map(|book| book.id));
    }
    for id in &lost {
        client.remove_book(RemoveBook::new(*id)).await?;
    }
    Ok(ToolResult::text(json!({ "removed": lost }).to_string()))
}
