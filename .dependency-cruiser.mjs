// Which files may import which. `npm run lint -- imports` checks it.

/** Each folder of js/, and the others that it may import. The entries, in js/ itself, may use any. */
const LAYERS = {
  api: ['client', 'input', 'protocol', 'common'],
  client: ['input', 'protocol', 'common'],
  input: ['protocol', 'common'],
  worker: ['protocol', 'common'],
  protocol: ['common'],
  common: [],
};

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: [
    { name: 'no-cycle', severity: 'error', from: {}, to: { circular: true } },
    ...Object.entries(LAYERS).map(([folder, below]) => ({
      name: `${folder}-imports-downwards`,
      severity: 'error',
      from: { path: `^js/${folder}/` },
      to: { path: '^js/', pathNot: `^js/(${[folder, ...below].join('|')})/` },
    })),
    {
      name: 'cli-uses-public-names',
      severity: 'error',
      from: { path: '^js/cli/' },
      // Besides the entries, it borrows only the search for the nearest name.
      to: { path: '^js/[^/]+/', pathNot: '^js/(cli/|common/suggest\\.ts)' },
    },
    {
      name: 'folder-has-a-layer',
      severity: 'error',
      from: { path: '^js/[^/]+/', pathNot: `^js/(cli|${Object.keys(LAYERS).join('|')})/` },
      to: {},
    },
    {
      name: 'demo-uses-public-names',
      severity: 'error',
      from: { path: '^www/' },
      to: { path: '^js/' },
    },
  ],
  options: {
    includeOnly: '^(js|www/src)/',
    // Imports of types count too.
    tsPreCompilationDeps: true,
  },
};
