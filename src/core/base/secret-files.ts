/** Judged by name alone. `path` has forward slashes. */
export function isSecretPath(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return SECRET_FOLDER.test(path) || (SECRET_NAME.test(name) && !TEMPLATE_NAME.test(name));
}

const SECRET_FOLDER = /(?:^|\/)(?:\.(?:ssh|aws|gnupg|kube)(?:\/|$)|\.docker\/config\.json$)/i;
const SECRET_NAME = new RegExp(
  [
    /^\.env(?:rc)?(?:$|[.~_ -])/,
    /\.(?:env|pem|key|p8|p12|pfx|jks|keystore|ppk|kdbx|tfstate|tfstate\.backup)$/,
    /^id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*$/,
    /^[._](?:npmrc|netrc|pypirc|pgpass|htpasswd|git-credentials|dev\.vars)$/,
    /^\.?(?:secrets?|credentials|service[-_]?account(?:[-_]?key)?)\.(?:json|ya?ml|toml)$/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
  'i',
);
const TEMPLATE_NAME = /[._-](?:example|sample|template|dist|defaults)$|^\.?(?:example|sample|template)\.env$/i;
