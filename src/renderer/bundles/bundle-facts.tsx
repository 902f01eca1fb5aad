// Who made a bundle, and how much of that was verified.
import './bundles.css'
import { BadgeCheck, ExternalLink, TriangleAlert } from 'lucide-react'
import { type BundleAbout, signatureWords } from '#shared/bundle.ts'
import { spellOut } from '#shared/unseen-characters.ts'
import { send } from '../requests.ts'
import { Button } from '../ui/button.tsx'
import { LongText } from '../ui/outside-text.tsx'

export function BundleFacts({ about }: { about: BundleAbout }) {
  const { version, author, signature, link } = about
  const isTrusted = signature?.status === 'trusted'
  const Icon = isTrusted ? BadgeCheck : TriangleAlert
  return (
    <dl className="bundle-facts">
      <dt>Version</dt>
      <dd>
        <LongText text={version} lines={1} />
      </dd>
      <dt>Made by</dt>
      <dd className="row wrap">
        <span>
          <LongText text={author} lines={1} />
          <span className="muted">, by its own word</span>
        </span>
        {link && (
          <Button
            size="small"
            variant="ghost"
            icon={ExternalLink}
            title={spellOut(link)}
            onClick={() => send('app.openLink', { url: link })}
          >
            {URL.parse(link)?.host}
          </Button>
        )}
      </dd>
      <dt>Signature</dt>
      <dd className="bundle-signature" data-tone={isTrusted ? 'ok' : 'warning'}>
        <Icon aria-hidden />
        <span>
          <LongText text={signatureWords(signature)} lines={3} />
        </span>
      </dd>
    </dl>
  )
}
