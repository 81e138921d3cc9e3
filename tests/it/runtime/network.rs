//! A private CA, a client certificate and a proxy.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use mcpgen::runtime::Runtime;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};
use serde_json::json;

use super::stub::{Stub, ok};
use super::{call, error_of, operation};
use crate::support::{Project, Run, compile};

/// The URL of an API that wants a certificate of its own CA. The PEM files go into the project.
fn private_api(project: &Project) -> String {
    let mut root = CertificateParams::default();
    root.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    root.distinguished_name.push(DnType::CommonName, "Test CA");
    let authority = CertifiedIssuer::self_signed(root, KeyPair::generate().unwrap()).unwrap();
    let [(own, own_key), (client, client_key)] = ["127.0.0.1", "client"].map(|name| {
        let (subject, key) = (CertificateParams::new([name.into()]), KeyPair::generate().unwrap());
        (subject.unwrap().signed_by(&key, &authority).unwrap(), key)
    });
    project.file("ca.pem", authority.pem()).file("cert.pem", client.pem());
    project.file("key.pem", client_key.serialize_pem());

    let mut roots = RootCertStore::empty();
    roots.add(authority.der().clone()).unwrap();
    #[expect(deprecated, reason = "it is the provider that the crate is built with")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier.build().unwrap())
        .with_single_cert(vec![own.into()], own_key.into());
    let (config, listener) = (Arc::new(config.unwrap()), TcpListener::bind("127.0.0.1:0").unwrap());
    let url = format!("https://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            if BufReader::new(&mut stream).lines().map_while(Result::ok).any(|line| line.is_empty())
            {
                _ = stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 2\r\n\r\nhi");
            }
        }
    });
    url
}

#[tokio::test]
async fn a_private_api_takes_its_ca_and_a_client_certificate() {
    let project = Project::new();
    let url = private_api(&project);
    let with = async |files: &[(&str, &str)]| {
        let runtime = Runtime::builder(compile(&operation("GET /a", ""))).base_url(&url).retries(0);
        let set = |runtime: mcpgen::runtime::Builder, (name, file): &(&str, &str)| {
            runtime.variable(format!("DEMO_{name}_FILE"), project.path(file).to_str().unwrap())
        };
        call(files.iter().fold(runtime, set), json!({})).await
    };
    let all = [("CA", "ca.pem"), ("CLIENT_CERT", "cert.pem"), ("CLIENT_KEY", "key.pem")];
    assert_eq!(with(&all).await.to_text(), "hi");
    assert!(with(&all[..1]).await.is_error);
    let keyless = error_of(&with(&all[..2]).await);
    assert_eq!(keyless["help"], "Check the PEM files of DEMO_CA_FILE, DEMO_CLIENT_CERT_FILE.");
    let other_ca = error_of(&with(&[("CA", "cert.pem")]).await);
    assert!(
        other_ca["help"].as_str().unwrap().starts_with("DEMO_CA_FILE names a CA"),
        "{other_ca}"
    );
}

#[test]
fn a_spec_on_the_origin_of_its_api_is_read_with_the_certificates() {
    let project = Project::new();
    let url = private_api(&project);
    let said = |settings: &str| {
        project.file("mcpgen.toml", format!("[services.demo]\nspec = '{url}/spec'\n{settings}"));
        let files = [("CA", "ca.pem"), ("CLIENT_CERT", "cert.pem"), ("CLIENT_KEY", "key.pem")];
        let variables = files.map(|(name, file)| (format!("DEMO_{name}_FILE"), file));
        Run::of(project.command().arg("list").envs(variables)).stderr
    };
    assert!(said(&format!("base_url = '{url}'")).contains("not-a-spec"));
    assert!(said("").contains("unreadable"));
}

#[test]
fn loopback_is_reached_without_the_proxy() {
    let spec = operation("GET /a", "");
    let (project, proxy) = (Project::with_spec(&spec), Stub::new([ok("relayed")]));
    let (api, host) = (Stub::new([ok("direct")]), Stub::new([ok(crate::support::spec(&spec))]));
    let spec_url = format!("{}/demo.yaml", host.url);
    for flags in [&["--base-url", &api.url][..], &["--mock"], &["--mock", &spec_url]] {
        let mut command = project.command();
        command.env("HTTP_PROXY", &proxy.url).env_remove("NO_PROXY").env_remove("no_proxy");
        Run::of(command.args(["call", "demo_op"]).args(flags)).ok();
    }
    assert_eq!((api.seen().len(), proxy.seen().len()), (1, 0));
}
