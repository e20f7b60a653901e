//! Decides which requests bypass a proxy.

use std::net::IpAddr;

use reqwest::Url;

/// Endings of names that only a local network can resolve.
const LOCAL_DOMAINS: [&str; 4] = [".local", ".lan", ".internal", ".home.arpa"];

/// Whether `url` is to be reached without a proxy.
///
/// A proxy cannot reach this machine's own servers. For the local network only a proxy from the
/// environment is used, because reqwest reads the system's proxy without macOS's exceptions or
/// Windows's `<local>`.
pub fn is_direct(url: &Url) -> bool {
    is_direct_with(url, |name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

fn is_direct_with(url: &Url, is_set: impl Fn(&str) -> bool) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']).trim_end_matches('.');
    let is_private = match host.parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(address) if address.is_loopback() || address.is_unspecified() => return true,
        Err(_) if host == "localhost" || host.ends_with(".localhost") => return true,
        // 100.64.0.0/10 is the range that VPNs such as Tailscale use.
        Ok(IpAddr::V4(v4)) => {
            v4.is_private() || v4.is_link_local() || matches!(v4.octets(), [100, 64..=127, ..])
        }
        Ok(IpAddr::V6(v6)) => v6.is_unique_local() || v6.is_unicast_link_local(),
        Err(_) => !host.contains('.') || LOCAL_DOMAINS.iter().any(|domain| host.ends_with(domain)),
    };
    let variables = [format!("{}_proxy", url.scheme()), "all_proxy".to_owned()];
    is_private && !variables.iter().any(|name| is_set(name) || is_set(&name.to_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn private_addresses_go_direct_unless_the_environment_names_a_proxy() {
        let check = |hosts: &[&str], expected: [bool; 4]| {
            for host in hosts {
                let url = Url::parse(&format!("http://{host}:8080/v1")).unwrap();
                let with = |variable: &str| is_direct_with(&url, |name| name == variable);
                assert_eq!(
                    ["", "HTTPS_PROXY", "http_proxy", "ALL_PROXY"].map(with),
                    expected,
                    "{host}"
                );
            }
        };
        check(&["127.0.0.1", "[::1]", "localhost", "llm.localhost", "0.0.0.0"], [true; 4]);
        check(
            &[
                "192.168.1.20",
                "10.0.0.5",
                "172.16.0.1",
                "100.100.1.1",
                "[fd00::1]",
                "gpu-box",
                "mac.local",
            ],
            [true, true, false, false],
        );
        check(
            &["api.example.com", "172.32.0.1", "100.128.0.1", "[2001:db8::1]", "local.example"],
            [false; 4],
        );
    }
}
