"""The CRFs and recurrent networks of the thesis (chapter "Fine-Grained Sentiment Analysis")."""
