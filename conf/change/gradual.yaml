# The same change as `sudden`, spread over the phase.
defaults: [drift, _self_]
to: sudden
levels: 10
