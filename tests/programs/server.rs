//! A small server of MCP 2025-06-18, on standard input and output or over HTTP, with one fault.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

#[derive(Default)]
pub struct Server {
    pub fault: String,
    requests: usize,
}

impl Server {
    pub fn new(fault: &str) -> Self {
        Server { fault: fault.to_owned(), requests: 0 }
    }

    fn replies(&mut self, text: &str) -> Vec<Value> {
        let error = |id: &Value, code: i64| json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": "no"}});
        let Ok(message) = serde_json::from_str::<Value>(text) else {
            return vec![error(&Value::Null, -32700)];
        };
        let (id, method) = (&message["id"], message["method"].as_str().unwrap_or_default());
        let result = |result: Value| json!({"jsonrpc": "2.0", "id": id, "result": result});
        self.requests += 1;
        let reply = match method {
            "initialize" => {
                result(json!({"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}))
            }
            "ping" => result(json!({})),
            "tools/list" if message["params"]["cursor"].is_null() => {
                result(json!({"tools": [], "nextCursor": "2"}))
            }
            "tools/list" => result(json!({"tools": [{"name": "erase"}]})),
            "tools/call" => result(json!({"content": []})),
            _ => error(id, -32601),
        };
        let token = &message["params"]["_meta"]["progressToken"];
        let progress = json!({"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": token, "progress": 1}});
        match (self.fault.as_str(), method) {
            ("dies-on-cancel", "notifications/cancelled") => std::process::exit(1),
            ("asks-for-roots", "notifications/initialized") => {
                vec![json!({"jsonrpc": "2.0", "id": 1, "method": "roots/list"})]
            }
            _ if id.is_null() || method.is_empty() => Vec::new(),
            ("drops-string-ids", _) if id.is_string() => Vec::new(),
            ("drops-zero", _) if *id == 0 => Vec::new(),
            ("tires", _) if self.requests > 60 => Vec::new(),
            ("answers-twice", "tools/list") if !message["params"]["cursor"].is_null() => {
                vec![reply.clone(), reply]
            }
            ("late-progress", _) if !token.is_null() => vec![reply, progress],
            ("long-pong", "ping") => vec![result(json!({"pong": true}))],
            ("no-version", "ping") => vec![json!({"id": id, "result": {}})],
            ("knows-all", "dialeq/unknown") => vec![result(json!({}))],
            ("objects-to-tools", "tools/call") => vec![json!("a tool was called")],
            _ => vec![reply],
        }
    }

    pub fn run(mut self) {
        if self.fault == "banner" {
            println!("Server is ready");
        }
        for line in std::io::stdin().lock().lines().map_while(Result::ok) {
            self.replies(&line).iter().for_each(|it| println!("{it}"));
        }
    }

    /// Serves on a free port until the process ends. Gives the URL, and the head of each request.
    pub fn listen(mut self) -> (String, Arc<Mutex<Vec<String>>>) {
        let (listener, heads) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<_>>>::default());
        let (url, seen) = (format!("http://{}/mcp", listener.local_addr().unwrap()), heads.clone());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let mut reader = BufReader::new(&stream);
                let lines =
                    reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty());
                let (head, mut body) = (Vec::from_iter(lines).join("\n"), String::new());
                let header =
                    |name| head.lines().find_map(|it| it.strip_prefix(name)).unwrap_or("0");
                let _ = reader
                    .take(header("content-length: ").parse().unwrap())
                    .read_to_string(&mut body);
                let mut replies = self.replies(&body);
                if self.fault == "echoes-headers" && body.contains("\"ping\"") {
                    replies[0]["result"] =
                        json!({"you": header("authorization: "), "in": header("mcp-session-id: ")});
                }
                let events: String = replies
                    .iter()
                    .map(|it| format!("event: message\r\ndata: {it}\r\n\r\n"))
                    .collect();
                let status = match () {
                    _ if self.fault == "redirects" => {
                        "307 Temporary Redirect\r\nlocation: /elsewhere"
                    }
                    _ if replies.is_empty() => "202 Accepted",
                    _ => "200 OK\r\ncontent-type: text/event-stream\r\nmcp-session-id: session-key",
                };
                seen.lock().unwrap().push(head);
                let _ = write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{events}");
            }
        });
        (url, heads)
    }
}
