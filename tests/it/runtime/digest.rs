//! Digest authentication.

use serde_json::json;

use super::grants::secured;
use super::stub::{Stub, answer, ok};
use super::{call, error_of};

const SCHEME: &str = "{type: http, scheme: Digest}";
const USER: [(&str, &str); 2] = [("DEMO_AUTH_USERNAME", "ada"), ("DEMO_AUTH_PASSWORD", "s3cret")];

fn sha256(text: &str) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    hash.as_ref().iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The header that answers these challenges.
async fn answer_to(challenges: &[&str], variables: &[(&str, &str)]) -> String {
    let refusal =
        challenges.iter().fold(answer(401, ""), |it, said| it.header("www-authenticate", said));
    let api = Stub::new([refusal, ok("{}")]);
    assert!(!call(secured(SCHEME, "", &api.url, variables), json!({})).await.is_error);
    assert_eq!(api.seen()[0].header("authorization"), None);
    api.seen()[1].header("authorization").unwrap().to_owned()
}

#[tokio::test]
async fn the_strongest_challenge_is_answered() {
    let strong =
        r#"Digest realm="a, b", nonce="n", qop="auth-int, auth", algorithm=SHA-256, opaque="o""#;
    let sent = answer_to(&[r#"Basic realm="r", Digest realm="r", nonce="m""#, strong], &USER).await;
    let own_nonce = sent.rsplit('"').nth(1).unwrap();
    let (secret, subject) = (sha256("ada:a, b:s3cret"), sha256("GET:/a"));
    let response = sha256(&format!("{secret}:n:00000001:{own_nonce}:auth:{subject}"));
    let wanted = format!(
        r#"Digest username="ada", realm="a, b", nonce="n", uri="/a", response="{response}", opaque="o", algorithm=SHA-256, qop=auth, nc=00000001, cnonce="{own_nonce}""#
    );
    assert_eq!(sent, wanted);
}

#[tokio::test]
async fn the_oldest_form_is_answered_with_md5() {
    let sent = answer_to(&[r#"Digest realm="r", nonce="n""#], &[("DEMO_AUTH", "ada:s3cret")]).await;
    assert!(sent.ends_with(r#"response="afbe17d7bd24453ec09be2cda24fe97c""#), "{sent}");
}

#[tokio::test]
async fn a_challenge_for_basic_gets_no_password() {
    let api = Stub::new([answer(401, "").header("www-authenticate", r#"Basic realm="r""#)]);
    let error = error_of(&call(secured(SCHEME, "", &api.url, &USER), json!({})).await);
    assert_eq!((&error["category"], api.seen().len()), (&json!("auth"), 1));
}
