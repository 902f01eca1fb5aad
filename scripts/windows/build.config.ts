// The product's build of the main process, but for Node 22, and with each program loading the polyfills first.
import { mergeConfig } from 'vite'
import product from '../../electron.vite.config.ts'

const banner = ({ isEntry }: { isEntry: boolean }) => (isEntry ? "import './polyfills.mjs'" : '')

export default {
  main: mergeConfig(product.main, {
    build: {
      target: 'node22',
      outDir: process.env.WINDOWS_BUILD,
      emptyOutDir: true,
      rolldownOptions: { output: { banner } },
    },
  }),
}
