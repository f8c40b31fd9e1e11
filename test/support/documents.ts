/** A result with nothing of its own, for drawing a document that a test makes up. */
export const RESULT = { schema: 1, command: "check", verdict: "pass", notes: [] };

export const documentWith = (parts) => ({
  status: 0,
  headline: "Proven: it holds.",
  blocks: [],
  notShown: [],
  nextSteps: [],
  items: [],
  ...parts,
});

/** Longer than a line, and different from its siblings only in the middle. */
export const symbol = (type: number) =>
  `void mul_mat_q_case<(ggml_type)${type}>(ggml_backend_cuda_context&, mmq_args const&, ihipStream_t*)`;

/** Means something in HTML, Markdown, XML and a terminal. */
export const HOSTILE = '<script>alert(1)</script> <img src=x onerror="alert(2)"> a|b `c` [d](e) ]]> &amp; \x1b[2J\x07';
