// A form that checks nothing by itself, and moves the focus to the first field that was refused.
import { type ComponentProps, useEffect, useRef } from 'react'

interface FormProps extends Omit<ComponentProps<'form'>, 'onSubmit'> {
  onSubmit: () => void
  /** The focus moves whenever this becomes a new value. */
  refusal?: unknown
}

export function Form({ onSubmit, refusal, className = 'stack', ...rest }: FormProps) {
  const form = useRef<HTMLFormElement>(null)
  useEffect(() => {
    const refused = refusal ? form.current?.querySelector<HTMLElement>('[aria-invalid="true"]') : null
    refused?.closest('details')?.setAttribute('open', '')
    refused?.focus()
    refused?.scrollIntoView({ block: 'nearest' })
  }, [refusal])
  return (
    <form
      ref={form}
      noValidate
      className={className}
      {...rest}
      onSubmit={(event) => {
        event.preventDefault()
        event.stopPropagation()
        onSubmit()
      }}
    />
  )
}
