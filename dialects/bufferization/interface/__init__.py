"""What a dialect or a plugin uses to make its ops bufferizable.

An op declares its `effects`, from which the analysis makes a `plan`. Its pattern follows that plan
through the `adaptor`, and is offered by one of the `passes`. `control_flow` and `elementwise` hold
the patterns that work by traits. `builder` makes the allocations, copies and casts, as the
`options` say.
"""
