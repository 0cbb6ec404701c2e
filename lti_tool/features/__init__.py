"""The four features, each with its models, jobs and views. Only practice may import another: concepts."""
