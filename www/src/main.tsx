import '@fontsource-variable/inter/wght.css';
import './styles/index.css';
import { render } from 'preact';
import { reloadForThreads } from './isolation';
import { followAddress } from './state/app';
import { watchStorage } from './state/saved';
import { App } from './ui/App';
import { Starting } from './ui/Starting';

const root = document.getElementById('app') as HTMLElement;
const offerToSkip = () => new Promise<void>((skip) => render(<Starting onSkip={skip} />, root));

if (!(await reloadForThreads(offerToSkip))) {
  followAddress();
  render(<App />, root);
  void watchStorage();
}
