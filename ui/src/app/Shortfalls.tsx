/** What the data that is shown lacks. */
export function Shortfalls({ of }: { of: string[] }) {
  return of.map((text) => (
    <p key={text} className="shortfall" role="note">
      {text}
    </p>
  ));
}
